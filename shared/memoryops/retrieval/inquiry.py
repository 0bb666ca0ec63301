"""The steps that search and retrieve share: rank, load, and account for every candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any
from uuid import UUID

from memoryops.core.caller import Caller, NamespacedReach
from memoryops.core.models import Models
from memoryops.core.policy import Policy
from memoryops.core.redaction import redact
from memoryops.core.transaction import Transaction
from memoryops.domain.visibility import Visibility, as_querying
from memoryops.ledger.entries import Subject
from memoryops.memories import store
from memoryops.memories.models import Memory, versions_of
from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError
from memoryops.platform.ids import new_id
from memoryops.retrieval import loading, reranking, scoring, traces
from memoryops.retrieval.candidates import Gathering
from memoryops.retrieval.contest import Contest
from memoryops.retrieval.cues import read_cues
from memoryops.retrieval.models import Exclusion, SearchRequest, Step, TraceSummary
from memoryops.retrieval.scoring import Scored
from memoryops.retrieval.traces import StoredTrace


def inquire(tx: Transaction, caller: Caller, request: SearchRequest, models: Models) -> "Inquiry":
    """Finds and ranks the candidates."""
    watch, timings = telemetry.Stopwatch(), telemetry.Timings()
    reranker = reranking.reranker_for(models) if request.rerank else None
    reach = as_querying(caller, request.user_id, request.all_users).confine(request.reach)
    visibility = Visibility(reach, request.filters, request.as_of)
    gathering = Gathering(tx, models, request, visibility, timings)
    meaning = gathering.embed()
    reference_time = request.reference_time or request.as_of or tx.now
    cues = read_cues(request.query, reference_time)
    candidates, keyword_query, lost_legs = gathering.run(cues, meaning)

    contest = Contest(candidates, cues, reach, reference_time, request.fusion)
    ranked, weights = scoring.rank(contest), keyword_query.weights if keyword_query else {}
    degraded: list[Step] = [*lost_legs]
    if reranker is not None:
        passages = reranking.passages(tx, models, weights, visibility, ranked)
        tx.commit()
        try:
            with timings.of("rerank"):
                verdicts = reranker.judge(request.query, list(passages.values())) if passages else []
            ranked = scoring.rank(replace(contest, verdicts=dict(zip(passages, verdicts, strict=True))))
        except ProviderError as error:
            telemetry.log_failure("The reranker was dropped", error)
            degraded.append("rerank")
    if degraded:
        telemetry.count("DegradedSearches", len(degraded))
    policy = caller.config.policy(request.purpose, request.jurisdiction)
    hits = {hit.id: hit for hit in ranked}
    return Inquiry(tx, request, reach, policy, visibility, hits, weights, degraded, timings, watch)


@dataclass(frozen=True)
class Inquiry:
    tx: Transaction
    request: SearchRequest
    reach: NamespacedReach
    policy: Policy
    visibility: Visibility
    hits: Mapping[UUID, Scored]
    """Every candidate, best first."""
    term_weights: Mapping[str, float]
    degraded: list[Step]
    timings: telemetry.Timings
    watch: telemetry.Stopwatch

    @property
    def eligible(self) -> list[UUID]:
        return [each for each, hit in self.hits.items() if hit.score >= self.request.min_score]

    def load(self, ids: Sequence[UUID]) -> loading.Loaded:
        with self.timings.of("load"):
            return loading.load(self.tx, self.hits, ids, self.visibility)

    def as_returned(self, memory: Memory) -> dict[str, Any]:
        """Its fields, with this use counted."""
        used = {"access_count": memory.access_count + 1, "last_accessed_at": self.tx.now}
        return vars(memory) | used if self.request.record_access else vars(memory)

    def conclude(
        self,
        returned: Sequence[Memory],
        left_out: Mapping[UUID, Exclusion],
        duplicate_of: Mapping[UUID, UUID] = MappingProxyType({}),
        token_budget: int | None = None,
        total_tokens: int | None = None,
    ) -> tuple[StoredTrace, Subject]:
        """Queues the access counts and the trace."""
        tx, request, reach = self.tx, self.request, self.reach
        store.record_access(tx, returned if request.record_access else ())
        versions = versions_of(returned)
        otherwise: Exclusion = "limit" if len(returned) == request.limit else "no_longer_visible"
        excluded: dict[UUID, Exclusion] = {
            each: "below_min_score" if hit.score < request.min_score else left_out.get(each, otherwise)
            for each, hit in self.hits.items()
            if each not in versions
        }
        summary = TraceSummary(
            query_id=new_id(),
            created_at=tx.now,
            query=redact(request.query),
            mode=request.mode,
            fusion=request.fusion,
            degraded=self.degraded,
            token_budget=token_budget,
            total_tokens=total_tokens,
            timings=self.timings | {"total": self.watch.elapsed_ms},
        )
        trace = StoredTrace.of(summary, list(self.hits.values()), excluded, duplicate_of)
        traces.keep(tx, trace, reach)
        stated = request.model_dump(
            mode="json", include={"purpose", "jurisdiction", "as_of", "all_users"}, exclude_defaults=True
        )
        telemetry.took("RetrievalDuration", self.watch)
        tags = request.filters.tags or ()
        return trace, Subject(
            "query", summary.query_id, versions, reach.namespace, reach.user_id, stated, tags
        )
