"""The steps that search and retrieve share: rank, load, and account for every candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from uuid import UUID

from memoryops.core.caller import Caller, NamespacedReach
from memoryops.core.policy import Policy
from memoryops.core.redaction import redact
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories import store
from memoryops.memories.models import Memory, versions_of
from memoryops.memories.versions import as_they_were
from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError
from memoryops.platform.ids import new_id
from memoryops.retrieval import reranking, traces
from memoryops.retrieval.candidates import Gathering
from memoryops.retrieval.cues import read_cues
from memoryops.retrieval.models import Exclusion, SearchRequest, Step, TraceSummary
from memoryops.retrieval.relations import Relations
from memoryops.retrieval.scoring import Scored, Scorer
from memoryops.retrieval.standing import Standing, standings
from memoryops.retrieval.traces import StoredTrace
from memoryops.search.visibility import Visibility, as_querying


def inquire(tx: Transaction, caller: Caller, request: SearchRequest) -> "Inquiry":
    watch, timings = telemetry.Stopwatch(), telemetry.Timings()
    reranker = reranking.reranker_for(tx, caller) if request.rerank else None
    reach = as_querying(caller, request.user_id, request.all_users).confine(request.reach)
    policy = caller.config.policy(request.purpose, request.jurisdiction)
    tx.police(policy)
    visibility = Visibility(reach, request.filters, request.as_of)
    reference_time = request.reference_time or request.as_of or tx.now
    cues = read_cues(request.query, reference_time)
    gathered, lost_legs = Gathering(tx, request, visibility, cues, timings).run()
    ranked = Scorer(request.fusion, cues, reach, reference_time).rank(gathered.candidates, gathered.adjacent)
    weights = gathered.keyword_query.weights if gathered.keyword_query else {}
    degraded: list[Step] = [*lost_legs]
    if reranker is not None:
        try:
            with timings.of("rerank"):
                ranked = reranking.rerank(tx, reranker, request.query, weights, visibility, ranked)
        except ProviderError as error:
            telemetry.log_failure("The reranker was dropped", error)
            telemetry.count("DegradedSearches")
            degraded.append("rerank")
    hits = {hit.id: hit for hit in ranked}
    return Inquiry(
        tx, request, reach, policy, visibility, hits, gathered.relations, weights, degraded, timings, watch
    )


@dataclass(frozen=True)
class Inquiry:
    tx: Transaction
    request: SearchRequest
    reach: NamespacedReach
    policy: Policy
    visibility: Visibility
    hits: Mapping[UUID, Scored]
    """Every candidate, best first."""
    relations: Mapping[UUID, Relations]
    term_weights: Mapping[str, float]
    degraded: list[Step]
    timings: telemetry.Timings
    watch: telemetry.Stopwatch

    @property
    def eligible(self) -> list[UUID]:
        return [hit.id for hit in self.hits.values() if hit.score >= self.request.min_score]

    def load(self, ids: Sequence[UUID]) -> list[Memory]:
        with self.timings.of("load"):
            memories = store.load(self.tx, ids, self.visibility)
        as_of = self.request.as_of
        return memories if as_of is None else as_they_were(self.tx, memories, as_of)

    def standings(self, memories: Sequence[Memory]) -> dict[UUID, Standing]:
        return standings(self.tx, memories, self.relations, self.visibility)

    def conclude(
        self,
        returned: Sequence[Memory],
        left_out: Mapping[UUID, Exclusion],
        duplicate_of: Mapping[UUID, UUID] = MappingProxyType({}),
        token_budget: int | None = None,
        total_tokens: int | None = None,
    ) -> tuple[list[Memory], StoredTrace]:
        """Records the access, the trace and the ledger's subject."""
        tx, request, reach = self.tx, self.request, self.reach
        memories = store.record_access(tx, returned) if request.record_access and returned else list(returned)
        versions = versions_of(memories)
        excluded: dict[UUID, Exclusion] = {
            hit.id: "below_min_score"
            if hit.score < request.min_score
            else left_out.get(hit.id, "no_longer_visible")
            for hit in self.hits.values()
            if hit.id not in versions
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
        trace = StoredTrace.of(summary, self.hits.values(), excluded, duplicate_of)
        traces.keep(tx, trace, reach)
        stated = request.model_dump(
            mode="json", include={"purpose", "jurisdiction", "as_of", "all_users"}, exclude_defaults=True
        )
        tags = request.filters.tags or ()
        tx.subject = Subject(
            "query", summary.query_id, versions, reach.namespace, reach.user_id, stated, tags
        )
        return memories, trace
