"""Indexes nominate candidates. PostgreSQL then decides which are visible, so a stale index leaks nothing."""

from datetime import datetime
from typing import Protocol
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.search import keywords, vectors
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.opensearch import queries, sync
from memoryops.search.visibility import Visibility

# Up to this many memories that OpenSearch has not confirmed are simply all scored.
MAX_UNCONFIRMED = 200

# For `Session.attempt`, around a search. Its statements are written so that one plan suits all values.
SEARCH_SETTINGS = (("plan_cache_mode", "force_generic_plan"), *vectors.GRAPH_SETTINGS)


class SearchIndex(Protocol):
    """The best `limit` visible memories, best first. Others may be among them, and after them."""

    def by_keyword(self, query: KeywordQuery, limit: int) -> list[UUID]: ...

    def by_meaning(self, query: Vector, limit: int) -> list[UUID]: ...

    def within(self, start: datetime, end: datetime) -> "SearchIndex": ...


class PostgresIndex:
    def __init__(self, tx: Transaction, visibility: Visibility) -> None:
        self._tx = tx
        self._visibility = visibility

    def within(self, start: datetime, end: datetime) -> "PostgresIndex":
        return PostgresIndex(self._tx, self._visibility.within(start, end))

    def by_keyword(self, query: KeywordQuery, limit: int) -> list[UUID]:
        return keywords.nominate(self._tx, query, self._visibility, limit)

    def by_meaning(self, query: Vector, limit: int) -> list[UUID]:
        return vectors.nominate(self._tx, query, self._visibility, limit)


def index_for(tx: Transaction, visibility: Visibility) -> SearchIndex:
    """PostgreSQL serves until OpenSearch has the workspace, and whenever OpenSearch is far behind."""
    if tx.services.search is not None and sync.is_live(tx):
        unconfirmed = tx.column(
            f"SELECT id FROM memories m WHERE {sync.UNCONFIRMED} AND {visibility.where} LIMIT %(limit)s",
            limit=MAX_UNCONFIRMED + 1,
            **visibility.values,
        )
        if len(unconfirmed) <= MAX_UNCONFIRMED:
            return queries.OpenSearchIndex(tx, tx.services.search, visibility, unconfirmed)
    return PostgresIndex(tx, visibility)
