"""Vectors in PostgreSQL, one per passage. Only those of the current model are ever compared."""

import operator
from collections.abc import Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import Vector
from memoryops.search.visibility import Visibility, memory_by_id

_CURRENT = "workspace_id = %(workspace_id)s AND model = %(model)s"

# A whole memory's meaning: the mean of its passages.
_WHOLE = f"""SELECT memory_id, avg(embedding) AS embedding FROM passages
             WHERE {_CURRENT} AND memory_id = ANY(%(ids)s) GROUP BY memory_id"""


def replace(tx: Transaction, memory_id: UUID, namespace: str, passages: Sequence[Vector]) -> None:
    remove(tx, memory_id)
    shared = {
        "workspace_id": tx.workspace_id,
        "memory_id": memory_id,
        "namespace": namespace,
        "model": _model(tx),
    }
    tx.insert(
        "passages",
        *(
            shared | {"ordinal": ordinal, "embedding": _literal(vector)}
            for ordinal, vector in enumerate(passages)
        ),
    )


def remove(tx: Transaction, memory_id: UUID) -> None:
    tx.execute(
        "DELETE FROM passages WHERE workspace_id = %(workspace_id)s AND memory_id = %(id)s", id=memory_id
    )


def nominate(tx: Transaction, query: Vector, visibility: Visibility, limit: int) -> list[UUID]:
    """The visible memories with the nearest passages. Exact, so no filter can starve it."""
    return tx.column(
        f"""SELECT ranked.memory_id
            FROM (SELECT memory_id, min(embedding <#> %(query)s::halfvec) AS distance FROM passages
                  WHERE {_CURRENT} AND namespace = %(namespace)s
                  GROUP BY memory_id ORDER BY distance, memory_id DESC) ranked,
                 {memory_by_id("ranked.memory_id")}
            WHERE {visibility.where} ORDER BY ranked.distance LIMIT %(limit)s""",
        query=_literal(query),
        model=_model(tx),
        limit=limit,
        **visibility.values,
    )


def cosine_of_m(tx: Transaction, query: Vector) -> tuple[str, dict[str, str]]:
    """SQL and its values: for a row of `memories m`, its best passage's cosine, or null if it has none."""
    best = "max(1 - (embedding <=> %(query)s::halfvec))"
    values = {"query": _literal(query), "model": _model(tx)}
    return f"(SELECT {best} FILTER (WHERE model = %(model)s) FROM passages WHERE memory_id = m.id)", values


def close_pairs(tx: Transaction, ids: Sequence[UUID], threshold: float) -> dict[frozenset[UUID], float]:
    """The pairs among these memories whose cosine, taken whole, reaches the threshold."""
    rows = tx.rows(
        f"""WITH whole AS MATERIALIZED ({_WHOLE})
            SELECT a.memory_id AS a, b.memory_id AS b, 1 - (a.embedding <=> b.embedding) AS cosine
            FROM whole a JOIN whole b
              ON a.memory_id < b.memory_id AND 1 - (a.embedding <=> b.embedding) >= %(threshold)s""",
        model=_model(tx),
        ids=list(ids),
        threshold=threshold,
    )
    return {frozenset((row["a"], row["b"])): row["cosine"] for row in rows}


def mean(vectors: Sequence[Vector], fade: float = 1) -> Vector:
    """Each vector counts `fade` times as much as the one before it. The length is left as it falls."""
    if len(vectors) == 1:
        return vectors[0]
    weights = [fade**position for position in range(len(vectors))]
    return [sum(map(operator.mul, components, weights)) for components in zip(*vectors, strict=True)]


def _model(tx: Transaction) -> str:
    return tx.services.embedder.model


def _literal(vector: Vector) -> str:
    return f"[{','.join([f'{component:.5g}' for component in vector])}]"
