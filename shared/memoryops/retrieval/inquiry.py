"""The steps that search and retrieve share: rank, load, and account for every candidate."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from memoryops.core.caller import Caller
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories import store
from memoryops.memories.models import Memory, versions_of
from memoryops.memories.versions import as_they_were
from memoryops.platform import telemetry
from memoryops.platform.ids import new_id
from memoryops.retrieval import traces
from memoryops.retrieval.candidates import Gathering
from memoryops.retrieval.cues import read_cues
from memoryops.retrieval.models import Exclusion, SearchRequest, Trace, TracedCandidate
from memoryops.retrieval.scoring import Scorer
from memoryops.search.visibility import Visibility


class Inquiry:
    def __init__(self, tx: Transaction, caller: Caller, request: SearchRequest) -> None:
        self._watch = telemetry.Stopwatch()
        self._tx = tx
        self._request = request
        self._reach = caller.confine(request.reach)
        self._visibility = Visibility(self._reach, request.filters, request.as_of)
        reference_time = request.reference_time or request.as_of or tx.now
        cues = read_cues(request.query, reference_time)
        self._gathering = Gathering(tx, request, self._reach.namespace, self._visibility, cues)
        ranked = Scorer(request.fusion, cues, self._reach, reference_time).rank(*self._gathering.run())

        self.hits = {hit.id: hit for hit in ranked}
        """Every candidate, best first."""
        self.eligible = [hit.id for hit in ranked if hit.score >= request.min_score]
        self.excluded: dict[UUID, Exclusion] = dict.fromkeys(
            self.hits.keys() - self.eligible, "below_min_score"
        )
        self.duplicate_of: dict[UUID, UUID] = {}

    @property
    def term_weights(self) -> Mapping[str, float]:
        query = self._gathering.keyword_query
        return query.weights if query else {}

    def load(self, ids: Sequence[UUID]) -> list[Memory]:
        with self._gathering.timing("load"):
            memories = store.load(self._tx, ids, self._visibility)
        self.excluded |= dict.fromkeys(set(ids) - {memory.id for memory in memories}, "no_longer_visible")
        as_of = self._request.as_of
        return memories if as_of is None else as_they_were(self._tx, memories, as_of)

    def conclude(
        self, returned: Sequence[Memory], token_budget: int | None = None, total_tokens: int | None = None
    ) -> tuple[list[Memory], Trace]:
        """Records the access, the trace and the ledger's subject."""
        tx, request, reach = self._tx, self._request, self._reach
        memories = store.record_access(tx, returned) if request.record_access and returned else list(returned)
        trace = Trace(
            query_id=new_id(),
            created_at=tx.now,
            query=request.query,
            mode=request.mode,
            fusion=request.fusion,
            degraded=self._gathering.degraded,
            token_budget=token_budget,
            total_tokens=total_tokens,
            timings=self._gathering.timings | {"total": self._watch.elapsed_ms},
            candidates=[
                TracedCandidate(
                    memory_id=hit.id,
                    score=hit.score,
                    score_breakdown=hit.breakdown,
                    included=hit.id not in self.excluded,
                    exclusion_reason=self.excluded.get(hit.id),
                    duplicate_of=self.duplicate_of.get(hit.id),
                )
                for hit in self.hits.values()
            ],
        )
        traces.keep(tx, trace, reach)
        tx.subject = Subject("query", trace.query_id, versions_of(memories), reach.namespace, reach.user_id)
        return memories, trace
