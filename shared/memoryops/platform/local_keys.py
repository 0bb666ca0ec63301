"""Encryption and signing under keys that this process holds."""

import os

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_der_public_key

_NONCE_BYTES = 12


class KeyCipher:
    """AES-256-GCM."""

    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def encrypt(self, secret: str, context: str) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, secret.encode(), context.encode())

    def decrypt(self, ciphertext: bytes, context: str) -> str:
        nonce, sealed = ciphertext[:_NONCE_BYTES], ciphertext[_NONCE_BYTES:]
        return self._aes.decrypt(nonce, sealed, context.encode()).decode()


class KeySigner:
    def __init__(self, key: bytes) -> None:
        # 255 bits of the key, plus one, always lie within the curve's order.
        self._key = ec.derive_private_key((int.from_bytes(key) >> 1) + 1, ec.SECP256R1())

    def sign(self, message: bytes) -> bytes:
        return self._key.sign(message, ec.ECDSA(SHA256()))

    def verify(self, message: bytes, signature: bytes) -> bool:
        return is_signed_by(self.public_key(), message, signature)

    def public_key(self) -> bytes:
        return self._key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def is_signed_by(public_key: bytes, message: bytes, signature: bytes) -> bool:
    try:
        key = load_der_public_key(public_key)
        if isinstance(key, ec.EllipticCurvePublicKey):
            key.verify(signature, message, ec.ECDSA(SHA256()))
            return True
    except (InvalidSignature, UnsupportedAlgorithm, ValueError):
        pass
    return False
