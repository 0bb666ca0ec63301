"""What facts are about: a subject, in a namespace and scope."""

import hashlib
from dataclasses import dataclass
from typing import Self

from memoryops.core.caller import NamespacedReach
from memoryops.core.transaction import Transaction
from memoryops.domain.entities import entity_key
from memoryops.memories.models import Memory
from memoryops.platform.canonical import canonical


@dataclass(frozen=True)
class Topic:
    place: NamespacedReach
    subject: str

    @classmethod
    def of(cls, fact: Memory) -> Self:
        return cls(fact.place, fact.as_fact.subject)

    @property
    def digest(self) -> bytes:
        *place, repo = self.place.columns.values()
        return hashlib.sha256(canonical([*place, repo and repo.lower(), entity_key(self.subject)])).digest()

    def lock(self, tx: Transaction) -> None:
        tx.lock(f"topic:{self.digest.hex()}")
