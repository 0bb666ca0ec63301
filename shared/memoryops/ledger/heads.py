"""The chain's signed heads and floors, which are kept outside the database.

A head vouches for a run of entries, and holds the start of each one's hash, so that even a chain that was
rewritten whole shows where it first differs. A floor says how far retention has removed the chain's start.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from memoryops.ledger.chain import GENESIS, ChainLink
from memoryops.ledger.statements import Signed, sign
from memoryops.platform.errors import Conflict
from memoryops.platform.services import Services

FOLDER = "ledger"

StatementKind = Literal["head", "floor"]

_PREFIX = 16
# Names count down, since a vault lists in one direction and it is the latest that is mostly wanted.
_TOP = 10**18


class Forged(Conflict):
    def __init__(self, kind: StatementKind) -> None:
        super().__init__(f"A {kind} of the ledger does not bear this installation's signature.")


def link_of(signed: Signed | None) -> ChainLink:
    return ChainLink(signed.statement["seq"], signed.statement["hash"]) if signed else GENESIS


@dataclass(frozen=True)
class Heads:
    services: Services
    workspace_id: UUID

    def latest(self, kind: StatementKind = "head") -> Signed | None:
        return self._read(kind, "")

    def vouch_for(self, link: ChainLink) -> bool:
        head = self._read("head", _name(link.seq + 1))
        if head is None or link.seq > head.statement["seq"]:
            return False
        if link.seq == head.statement["seq"]:
            return link == link_of(head)
        return bool(head.statement["hashes"][link.seq - head.statement["first_seq"]] == link.hash[:_PREFIX])

    def sign(self, kind: StatementKind, links: Sequence[ChainLink]) -> Signed:
        return sign(
            self.services.signer,
            kind,
            workspace_id=self.workspace_id,
            first_seq=links[0].seq,
            **links[-1]._asdict(),
            hashes=[link.hash[:_PREFIX] for link in links],
            signed_at=self.services.clock(),
        )

    def keep(self, signed: Signed) -> None:
        """Of two sealers that started from one head, the first is kept. The next seal covers the rest."""
        folder, name = self._folder(signed.statement["type"]), _name(signed.statement["first_seq"])
        self.services.vault.put(folder, name, signed.model_dump_json().encode())

    def _read(self, kind: StatementKind, after: str) -> Signed | None:
        stored = self.services.vault.first(self._folder(kind), after)
        if stored is None:
            return None
        try:
            signed = Signed.model_validate_json(stored)
        except ValueError:
            raise Forged(kind) from None
        about = signed.statement.get("type"), signed.statement.get("workspace_id")
        if about != (kind, str(self.workspace_id)) or not signed.holds(self.services.signer.verify):
            raise Forged(kind)
        return signed

    def _folder(self, kind: StatementKind) -> str:
        return f"{FOLDER}/{self.workspace_id}/{kind}s"


def _name(seq: int) -> str:
    return f"{_TOP - seq:018}"
