"""The steps of an erasure, once it is known what goes."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.documents import erased_sections
from memoryops.erasure import events, records, residue
from memoryops.erasure.echoes import Echoes
from memoryops.erasure.person import Person
from memoryops.erasure.receipts import Obstacle, Unreached
from memoryops.erasure.residue import Residue
from memoryops.ingest import forgetting, waiting
from memoryops.memories import erased
from memoryops.memories.models import Memory
from memoryops.search.opensearch import sync


@dataclass
class Progress:
    counts: Counter[str] = field(default_factory=Counter)
    unreached: list[Unreached] = field(default_factory=list)
    has_job: bool = False

    def could_not_reach(self, what: Obstacle, count: int, memory_ids: Collection[UUID] = ()) -> None:
        if count:
            self.unreached.append(Unreached.of(what, count, memory_ids))


def carry_out(
    tx: Transaction,
    memories: Sequence[Memory],
    person: Person,
    *,
    named: Collection[UUID] = (),
    is_last: bool = True,
    dry_run: bool = False,
) -> Progress:
    """`named` are the memories that the request gave by id. The person is forgotten by the last call."""
    progress = Progress()
    terms, echoes = residue.terms_of(tx, memories, person), Echoes(tx, memories, person.queued)
    own_events = forgetting.mark_own_words(tx, memories)
    erased.add(tx, list(erased_sections.marks_of(memories, named)))
    progress.counts = records.delete(tx, memories)
    progress.counts["raw_events"] = forgetting.empty(tx, own_events)
    # Only then, since sifting takes from memories the name by which the next call would find them.
    if is_last:
        person.forget(tx)
        person.meet_the_others_again(tx, memories)
    likely = echoes.mark()
    if own_events or likely or (is_last and person.accounts):
        _sift(tx, progress, likely, dry_run=dry_run)
    progress.counts["memories_redacted"] += echoes.cut_from_headlines()
    if person.accounts:
        remaining = sorted(set(echoes.remaining()) - {*person.memories(tx)})
        progress.could_not_reach("repeated_words", len(remaining), remaining)
    leftovers = Residue(tx, memories, person, terms)
    progress.counts += leftovers.clear(own_events)
    for what, count in leftovers.unread.items():
        progress.could_not_reach(what, count)
    if memories or progress.counts["memories_redacted"]:
        # OpenSearch keeps a deleted document's terms until a merge, so the whole index is replaced.
        sync.start_rebuild(tx)
    progress.has_job |= sync.is_rebuilding(tx)
    return progress


def _sift(tx: Transaction, progress: Progress, likely: list[UUID], *, dry_run: bool) -> None:
    sifting = events.Sifting(tx)
    is_done = sifting.run(first=likely)
    spooled, unreadable = events.sift_deliveries(tx, dry_run=dry_run)
    progress.counts.update(sifting.counts, spooled_deliveries=spooled)
    progress.has_job = bool(waiting.wake_all(tx)) or not is_done
    progress.could_not_reach("legal_hold", len(sifting.held), sifting.held)
    progress.could_not_reach("quarantine", unreadable)
