"""Nominating from OpenSearch: BM25, and k-NN with the filter inside it."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform import telemetry
from memoryops.platform.models.embedder import Vector
from memoryops.platform.opensearch import IndexUnavailable, SearchServer
from memoryops.search import keywords
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.opensearch.documents import indexed_value
from memoryops.search.opensearch.indexes import alias
from memoryops.search.visibility import Visibility

Clause = dict[str, Any]

# A wider beam than the number of hits wanted keeps HNSW's recall near exact.
_BEAM = 200


class OpenSearchIndex:
    def __init__(
        self, tx: Transaction, server: SearchServer, visibility: Visibility, unconfirmed: list[UUID]
    ) -> None:
        self._tx = tx
        self._server = server
        self._visibility = visibility
        self._unconfirmed = unconfirmed

    def within(self, start: datetime, end: datetime) -> "OpenSearchIndex":
        return OpenSearchIndex(self._tx, self._server, self._visibility.within(start, end), self._unconfirmed)

    def by_keyword(self, query: KeywordQuery, limit: int) -> list[UUID]:
        if not query.weights:
            return []
        terms = [{"term": {"terms": term}} for term in query.weights]
        try:
            return self._search(
                {"bool": {"should": terms, "minimum_should_match": 1, "filter": self._filter()}}, limit
            )
        except IndexUnavailable as error:
            telemetry.logger.warning("PostgreSQL stands in for OpenSearch", error=str(error))
            return keywords.nominate(self._tx, query, self._visibility, limit)

    def by_meaning(self, query: Vector, limit: int) -> list[UUID]:
        # A filter outside the knn clause would apply afterwards, and starve the result.
        nearest = {"vector": query, "k": max(_BEAM, limit), "filter": self._filter()}
        nested = {"path": "passages", "score_mode": "max", "query": {"knn": {"passages.vector": nearest}}}
        return self._search({"nested": nested}, limit)

    def _search(self, query: Clause, limit: int) -> list[UUID]:
        body = {"query": query, "size": limit, "_source": False, "track_total_hits": False}
        with self._server.calling() as client:
            reply = client.search(
                index=alias(self._tx.workspace_id), body=body, allow_partial_search_results=False
            )
        return [*(UUID(hit["_id"]) for hit in reply["hits"]["hits"]), *self._unconfirmed]

    def _filter(self) -> Clause:
        values = self._visibility.values
        clauses = [_CLAUSES[name](indexed_value(name, value)) for name, value in values.items()]
        now = self._tx.now
        moment = self._visibility.as_of or now
        ended = [_reached("expires_at", max(now, moment)), _reached("superseded_at", moment)]
        if policy := self._tx.policy:
            clauses.append(_equal_or_unset("purposes")(policy.purpose or ""))
            ended.append(_reached("retain_until", now))
            if policy.mode == "strict":
                place = (policy.jurisdiction or "").lower()
                clauses += [_equal("is_governed")(True), _equal_or_unset("jurisdiction")(place)]
        return {"bool": {"filter": [{"term": {"status": "approved"}}, *clauses], "must_not": ended}}


def _reached(field: str, moment: datetime) -> Clause:
    return {"range": {field: {"lte": indexed_value(field, moment)}}}


def _equal(field: str) -> Callable[[Any], Clause]:
    return lambda value: {"term": {field: value}}


def _unset(field: str) -> Clause:
    return {"bool": {"must_not": {"exists": {"field": field}}}}


def _equal_or_unset(field: str) -> Callable[[Any], Clause]:
    unset = _unset(field)
    return lambda value: {"bool": {"should": [{"term": {field: value}}, unset], "minimum_should_match": 1}}


def _all_of(field: str) -> Callable[[Any], Clause]:
    return lambda values: {"bool": {"filter": [{"term": {field: value}} for value in values]}}


def _any_of(field: str) -> Callable[[Any], Clause]:
    return lambda values: {"terms": {field: values}}


def _bound(field: str, comparison: str) -> Callable[[Any], Clause]:
    return lambda value: {"range": {field: {comparison: value}}}


# Visibility's conditions, by the same names. One that is missing here fails the leg; it is never ignored.
_CLAUSES: Mapping[str, Callable[[Any], Clause]] = {
    "namespace": _equal("namespace"),
    "agent_id": _equal_or_unset("agent_id"),
    "user_id": _equal_or_unset("user_id"),
    "shared_only": lambda _: _unset("user_id"),
    "repo": _equal_or_unset("repo"),
    "tags": _all_of("tags"),
    "entities": _all_of("entity_keys"),
    "memory_type": _equal("memory_type"),
    "kinds": _any_of("kind"),
    "sources": _any_of("source"),
    "since": _bound("occurred_at", "gte"),
    "until": _bound("occurred_at", "lte"),
    "min_importance": _bound("importance_score", "gte"),
    "pinned": _equal("pinned"),
    "as_of": _bound("occurred_at", "lte"),
}
