"""Encryption of the secrets that we must be able to read back."""

import os
from typing import Protocol

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES = 12


class Cipher(Protocol):
    """`context` says whose secret it is: a ciphertext copied to another owner does not open."""

    def encrypt(self, secret: str, context: str) -> bytes: ...

    def decrypt(self, ciphertext: bytes, context: str) -> str: ...


class KeyCipher:
    """AES-256-GCM under a key that this process holds."""

    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def encrypt(self, secret: str, context: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, secret.encode(), context.encode())

    def decrypt(self, ciphertext: bytes, context: str) -> str:
        nonce, sealed = ciphertext[:_NONCE_BYTES], ciphertext[_NONCE_BYTES:]
        return self._aes.decrypt(nonce, sealed, context.encode()).decode()
