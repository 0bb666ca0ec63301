"""Encryption and signing, on KMS."""

import hashlib
from functools import lru_cache

from memoryops.platform.aws.clients import Aws


class KmsCipher:
    def __init__(self, aws: Aws, key_id: str) -> None:
        self._aws = aws
        self._key_id = key_id
        # Or each webhook would wait for KMS. A changed secret has a new ciphertext.
        self._remembered = lru_cache(maxsize=256)(self._decrypt)

    def encrypt(self, secret: str, context: str) -> bytes:
        with self._aws.calling("kms") as kms:
            reply = kms.encrypt(KeyId=self._key_id, Plaintext=secret, EncryptionContext={"owner": context})
        return bytes(reply["CiphertextBlob"])

    def decrypt(self, ciphertext: bytes, context: str) -> str:
        return self._remembered(ciphertext, context)

    def _decrypt(self, ciphertext: bytes, context: str) -> str:
        with self._aws.calling("kms") as kms:
            reply = kms.decrypt(
                KeyId=self._key_id, CiphertextBlob=ciphertext, EncryptionContext={"owner": context}
            )
        return str(reply["Plaintext"].decode())


class KmsSigner:
    def __init__(self, aws: Aws, key_id: str) -> None:
        self._aws = aws
        self._key_id = key_id

    def sign(self, message: bytes) -> bytes:
        with self._aws.calling("kms") as kms:
            return bytes(kms.sign(**self._request(message))["Signature"])

    def verify(self, message: bytes, signature: bytes) -> bool:
        # Nothing else can be a P-256 signature, and KMS would answer it with an error instead of a no.
        if not 8 <= len(signature) <= 72:
            return False
        with self._aws.calling("kms") as kms:
            try:
                return bool(kms.verify(**self._request(message), Signature=signature)["SignatureValid"])
            except kms.exceptions.KMSInvalidSignatureException:
                return False

    def public_key(self) -> bytes:
        with self._aws.calling("kms") as kms:
            return bytes(kms.get_public_key(KeyId=self._key_id)["PublicKey"])

    def _request(self, message: bytes) -> dict[str, object]:
        # KMS takes 4 KB at most, so it is given the digest.
        return {
            "KeyId": self._key_id,
            "Message": hashlib.sha256(message).digest(),
            "MessageType": "DIGEST",
            "SigningAlgorithm": "ECDSA_SHA_256",
        }
