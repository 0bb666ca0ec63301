"""Statements that we sign, so that others can check them with the public key alone."""

import base64
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json

from memoryops.platform.canonical import canonical
from memoryops.platform.cipher import Signer

Verify = Callable[[bytes, bytes], bool]
"""Given a message and a signature."""


class Signed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    statement: dict[str, Any]
    signature: str = Field(description="ECDSA P-256 over the statement's canonical form: DER, in base64.")

    def holds(self, verify: Verify) -> bool:
        try:
            return verify(canonical(self.statement), base64.b64decode(self.signature, validate=True))
        except ValueError:
            return False


def sign(signer: Signer, kind: str, **fields: object) -> Signed:
    """The kind is signed too, so that no statement can pose as another."""
    message = canonical({"type": kind, **fields})
    return Signed(statement=from_json(message), signature=base64.b64encode(signer.sign(message)).decode())


def public_key(signer: Signer) -> str:
    return base64.b64encode(signer.public_key()).decode()
