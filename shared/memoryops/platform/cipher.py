"""Encrypting the secrets that we must read back, and signing what we must later trust."""

from typing import Protocol


class Cipher(Protocol):
    """`context` says whose secret it is: a ciphertext copied to another owner does not open."""

    def encrypt(self, secret: str, context: str) -> bytes: ...

    def decrypt(self, ciphertext: bytes, context: str) -> str: ...


class Signer(Protocol):
    """ECDSA over P-256 and SHA-256, with DER signatures."""

    def sign(self, message: bytes) -> bytes: ...

    def verify(self, message: bytes, signature: bytes) -> bool: ...

    def public_key(self) -> bytes:
        """As a DER SubjectPublicKeyInfo."""
