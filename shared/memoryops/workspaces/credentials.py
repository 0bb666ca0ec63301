"""The form of an API key, and its hashes."""

import hashlib
import hmac
import re
import secrets
from uuid import UUID

import base58
from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

KEY_PATTERN = re.compile(r"mops_[0-9a-f]{8}_[1-9A-HJ-NP-Za-km-z]{32,44}")

_SHOWN_CHARACTERS = len("mops_01234567_abcd")
_hasher = PasswordHasher(memory_cost=65536, time_cost=2, parallelism=1)


def generate(workspace_id: UUID) -> str:
    return f"mops_{workspace_id.hex[:8]}_{base58.b58encode(secrets.token_bytes(32)).decode()}"


def prefix(key: str) -> str:
    """Enough for a person to tell their keys apart."""
    return key[:_SHOWN_CHARACTERS]


def lookup(key: str) -> bytes:
    """Finds a key's row without Argon2. Unlike the prefix it is never shown, so it cannot be aimed at."""
    return hashlib.sha256(key.encode()).digest()[:12]


def hash_key(key: str) -> str:
    return _hasher.hash(key)


def proof(key: str, secret_hash: str) -> bytes:
    """That this key passed this hash. It is quick to check, as `lookup` is; a key has 256 random bits."""
    return hmac.digest(key.encode(), secret_hash.encode(), "sha256")


def matches(key: str, secret_hash: str) -> bool:
    try:
        return _hasher.verify(secret_hash, key)
    except VerifyMismatchError:
        return False
