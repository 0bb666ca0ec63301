"""A memory's neighbours in meaning, and a namespace's groups of near-duplicates."""

from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller, Reach
from memoryops.core.fields import Share
from memoryops.core.models import Models
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import OLDEST_FIRST, Page, PageRequest, cursor_after, read_cursor
from memoryops.core.policy import PurposeRequest
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.domain.kinds import PLAIN_KINDS
from memoryops.domain.visibility import MemoryFilters, Visibility, as_querying
from memoryops.ledger.entries import Subject
from memoryops.memories import governing, namespaces, neighbours, store
from memoryops.memories.merges import MAX_MEMBERS
from memoryops.memories.models import (
    PREVIEW_CHARACTERS,
    Memory,
    MemoryRead,
    Scope,
    versions_of,
)
from memoryops.memories.namespaces import NamespaceRequest
from memoryops.memories.near_duplicates import THRESHOLD
from memoryops.platform import telemetry
from memoryops.platform.errors import Forbidden
from memoryops.search import index, vectors
from memoryops.search.index import Search
from memoryops.search.vectors import Meaning

SCAN_BUDGET_MS = 8000

_BATCH = 200


class SimilarRequest(MemoryRead):
    limit: int = Field(10, ge=1, le=100)
    min_similarity: Share = 0
    all_users: bool = Field(
        False,
        description="Include every user's memories, and not only the shared ones and those of this memory's"
        " user. It is refused to a key that is bound to a user.",
    )


class SimilarMemory(Memory):
    similarity: float = Field(description="The cosine of the two texts, taken whole.")


class Similar(Reply):
    items: list[SimilarMemory]


class ScanRequest(PageRequest, NamespaceRequest, PurposeRequest):
    threshold: float = Field(THRESHOLD, ge=0.5, le=1)


class Duplicate(Reply):
    id: UUID
    similarity: float = Field(description="To the group's first memory.")
    content: str = Field(description="The start of its text.")
    scope: Scope


class Group(Reply):
    size: int
    memories: list[Duplicate] = Field(
        description=f"The oldest first, and then the closest, up to {MAX_MEMBERS}."
    )


@operation("memory.similar", "SEARCH", role="reader", bucket="memory", policed="everyone")
def similar(tx: Transaction, caller: Caller, request: SimilarRequest, models: Models) -> Audited[Similar]:
    """Find the memories of its namespace that are closest to this one. It counts as no use of them."""
    memory = store.get(tx, request.id, Visibility(caller.reach, superseded=True))
    passages = vectors.stored(tx, memory.id, models.embedder.model)
    if not passages and governing.withheld(tx, [memory.id], governing.embeddable(models)):
        raise Forbidden(
            "Strict mode keeps this memory from the cloud embedding model, for want of an approval."
        )
    user_id = None if request.all_users else memory.scope.user_id
    querying = as_querying(caller, user_id, request.all_users)
    visibility = Visibility(querying.confine(Reach(memory.namespace, user_id=user_id)))
    if not passages:
        tx.commit()
        passages = models.embedder.embed_query(memory.content)
    meaning = Meaning(models.embedder.model, vectors.mean(passages))
    (nominated,) = index.nominate(tx, models, [Search(meaning, visibility, request.limit + 1)]).rankings
    others = [each for each in nominated if each != memory.id]
    found = neighbours.ranked(tx, meaning, others, request.min_similarity or -1, visibility)[: request.limit]
    subject = Subject("memory", memory.id, versions_of([each for each, _ in found]), memory.namespace)
    return Similar(items=[SimilarMemory(**dict(each), similarity=cosine) for each, cosine in found]), subject


@operation("namespace.duplicates", "SEARCH", role="reader")
def duplicates(tx: Transaction, caller: Caller, request: ScanRequest, models: Models) -> Audited[Page[Group]]:
    """Scan a namespace for groups of near-duplicates. A page ends after 8 s, even if it has found none."""
    namespaces.find(tx, caller, request.name)
    visibility = Visibility(caller.confine(Reach(request.name)), MemoryFilters(kinds=PLAIN_KINDS))
    scan = _Scan(tx, models.embedder.model, visibility, request.threshold)
    after = read_cursor(request.after, OLDEST_FIRST)["id"] if request.after else UUID(int=0)
    stopped_at = scan.run(after, request.limit)
    reply = Page[Group](
        items=scan.groups, next_cursor=stopped_at and cursor_after({"id": stopped_at}, OLDEST_FIRST)
    )
    return reply, Subject("namespace", namespace=request.name)


class _Scan:
    """A group is a memory and the later ones that are close to it and to no earlier one.

    So each memory is in one group as a copy, at most, wherever a page ends.
    """

    def __init__(self, tx: Transaction, model: str, visibility: Visibility, threshold: float) -> None:
        self._model = model
        self.groups: list[Group] = []
        self._tx = tx
        self._visibility = visibility
        self._threshold = threshold
        self._watch = telemetry.Stopwatch()
        self._originals: dict[UUID, UUID] = {}

    def run(self, after: UUID, limit: int) -> UUID | None:
        """Returns the last memory looked at, unless that was the namespace's last."""
        while batch := store.page(self._tx, self._visibility, after, _BATCH):
            for memory in batch:
                self._gather(memory)
                if len(self.groups) == limit or self._watch.elapsed_ms > SCAN_BUDGET_MS:
                    return memory.id
            after = batch[-1].id
        return None

    def _gather(self, first: Memory) -> None:
        later = [(each, cosine) for each, cosine in self._close_to(first) if each.id > first.id]
        copies = [(each, cosine) for each, cosine in later if self._original_of(each) == first.id]
        if copies:
            shown = [
                Duplicate(
                    id=each.id, similarity=cosine, content=each.content[:PREVIEW_CHARACTERS], scope=each.scope
                )
                for each, cosine in [(first, 1.0), *copies][:MAX_MEMBERS]
            ]
            self.groups.append(Group(size=len(copies) + 1, memories=shown))

    def _original_of(self, memory: Memory) -> UUID:
        if memory.id not in self._originals:
            self._close_to(memory)
        return self._originals[memory.id]

    def _close_to(self, memory: Memory) -> list[tuple[Memory, float]]:
        close = neighbours.close_to(self._tx, self._model, memory, self._threshold, self._visibility)
        self._originals[memory.id] = min([memory.id, *(each.id for each, _ in close)])
        return close
