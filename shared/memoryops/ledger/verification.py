"""Checks the chain against itself and against its signed heads, a batch at a time."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

from memoryops.ledger import chain
from memoryops.ledger.chain import Break, ChainLink
from memoryops.ledger.heads import Heads
from memoryops.ledger.sealing import sealed
from memoryops.platform.session import Session

BATCH = 2000


class VerifiedBatch(NamedTuple):
    reached: ChainLink
    broken: Break | None
    is_last: bool


@dataclass(frozen=True)
class Verifier:
    session: Session
    heads: Heads
    signed_up_to: int

    def step(self, start: ChainLink) -> VerifiedBatch:
        entries = sealed(self.session, start.seq, BATCH)
        reached, broken = chain.follow(start, entries)
        # In a sound run, all before a vouched link are true, and all after a false one false.
        signed = [
            ChainLink(entry["seq"], entry["hash"])
            for entry in entries[: max(0, min(reached.seq, self.signed_up_to) - start.seq)]
        ]
        if signed and not self.heads.vouch_for(signed[-1]):
            first = signed[bisect_left(signed, True, key=lambda link: not self.heads.vouch_for(link))]
            broken = Break(first.seq, "The entry is not the one that was signed.")
        is_last = len(entries) < BATCH
        if is_last and not broken and reached.seq < self.signed_up_to:
            broken = Break(reached.seq + 1, "The entry is missing.")
        return VerifiedBatch(reached, broken, is_last or broken is not None)
