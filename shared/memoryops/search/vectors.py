"""Vectors in PostgreSQL, one per passage. Only those of the current model are ever compared."""

import operator
import struct
from collections.abc import Mapping, Sequence
from uuid import UUID

import psycopg
from psycopg.adapt import Dumper

from memoryops.core.transaction import Transaction
from memoryops.platform.models.embedder import GRAPH_DIMENSIONS, Vector
from memoryops.platform.session import IDS, Prepared, Settings, id_array, ours
from memoryops.search.visibility import Visibility, memory_by_id

# A namespace's first passages are scanned, which is exact and costs a write nothing. The rest go in a graph.
SCANNED_PASSAGES = 2000
# Until a namespace has at least this many in the graph, scanning them is quicker than finding them.
MIN_GRAPHED_PASSAGES = 2000
GRAPH_SETTINGS: Settings = (("hnsw.iterative_scan", "relaxed_order"), ("hnsw.ef_search", "100"))
# How many passages the graph is asked for, for each memory wanted: at first, and if too few were visible.
_BEAMS = (3, 20)
_FIRST_RING = 10

_IN_NAMESPACE = "workspace_id = %(workspace_id)s AND model = %(model)s AND namespace = %(namespace)s"
_OF_THESE = f"memory_id = ANY({IDS}) AND {ours('passages')}"
_IN_GRAPH = f"FROM passages WHERE {_IN_NAMESPACE} AND sign(graph) = 1"
_DISTANCE = "memory_id, embedding <#> %(query)s::halfvec AS distance"

# A whole memory's meaning: the mean of its passages.
_WHOLE = f"""SELECT memory_id, avg(embedding) AS embedding FROM passages
             WHERE {_OF_THESE} AND model = %(model)s GROUP BY memory_id"""

# For a row of `memories m`: its best passage's cosine with %(query)s, or null if it has none.
COSINE_OF_M = """(
    SELECT max(1 - (embedding <=> %(query)s::halfvec)) FILTER (WHERE model = %(model)s)
    FROM passages WHERE memory_id = m.id)"""

# For a row of `memories m`. It is true of a live one that has no vectors of %(model)s.
UNEMBEDDED = """m.deleted_at IS NULL AND NOT EXISTS (
    SELECT FROM passages WHERE memory_id = m.id AND (model = %(model)s) IS TRUE OFFSET 0)"""


class _HalfVector(tuple[float, ...]):
    pass


class _HalfVectorDumper(Dumper):
    format = psycopg.pq.Format.BINARY

    def dump(self, vector: _HalfVector) -> bytes:
        return struct.pack(f"!HH{len(vector)}e", len(vector), 0, *vector)


psycopg.adapters.register_dumper(_HalfVector, _HalfVectorDumper)


def bound(tx: Transaction, query: Vector) -> dict[str, object]:
    """What COSINE_OF_M needs."""
    return {"query": _HalfVector(query), "model": _model(tx)}


def replace(tx: Transaction, namespace: str, model: str, embedded: Mapping[UUID, Sequence[Vector]]) -> None:
    outdated = Prepared(f"DELETE FROM passages WHERE {_OF_THESE} AND model = %(model)s")
    tx.execute(outdated, model=model, ids=id_array(embedded))
    shared = {"workspace_id": tx.workspace_id, "namespace": namespace, "model": model}
    (scanned,) = tx.column(
        Prepared(f"SELECT count(*) FROM passages WHERE {_IN_NAMESPACE} AND graph = 0"), **shared
    )
    graphs = GRAPH_DIMENSIONS if scanned >= SCANNED_PASSAGES else ()
    rows = (
        {
            "memory_id": memory_id,
            "ordinal": ordinal,
            "embedding": _HalfVector(vector),
            "graph": len(vector) if len(vector) in graphs else 0,
        }
        for memory_id, passages in embedded.items()
        for ordinal, vector in enumerate(passages)
    )
    tx.insert("passages", *(shared | row for row in rows))


def remove(tx: Transaction, ids: Sequence[UUID], *, sparing_model: str = "") -> None:
    statement = Prepared(f"DELETE FROM passages WHERE {_OF_THESE} AND model <> %(spared)s")
    tx.execute(statement, ids=id_array(ids), spared=sparing_model)


def stored(tx: Transaction, memory_id: UUID) -> list[Vector]:
    query = f"""SELECT embedding::vector::real[] FROM passages
               WHERE memory_id = %(id)s AND {ours("passages")} AND model = %(model)s
               ORDER BY ordinal"""
    return tx.column(Prepared(query), id=memory_id, model=_model(tx))


def nominate(tx: Transaction, query: Vector, visibility: Visibility, limit: int) -> list[UUID]:
    """The visible memories with the nearest passages. If a filter starves the graph, it is left out."""
    values = bound(tx, query) | visibility.values | {"limit": limit}
    for beam in _BEAMS:
        found = tx.one(_nearest(len(query), visibility), beam=beam * limit, **values)
        if len(found["ids"]) == limit or not found["is_graphed"]:
            return list(found["ids"])
    return tx.column(
        f"""SELECT id FROM (SELECT id, {COSINE_OF_M} AS cosine FROM memories m
                            WHERE {visibility.where} OFFSET 0) visible
            WHERE cosine IS NOT NULL ORDER BY cosine DESC, id DESC LIMIT %(limit)s""",
        **values,
    )


def around(tx: Transaction, query: Vector, namespace: str, cosine: float, limit: int) -> list[UUID]:
    """The memories, visible or not, with a passage at least this close. It looks no farther than that."""
    statement = Prepared(
        f"""WITH {_legs(len(query), "true")}
            SELECT memory_id FROM (TABLE scanned UNION ALL TABLE graphed) p
            WHERE distance <= -%(cosine)s::float8 ORDER BY distance, memory_id LIMIT %(beam)s"""
    )
    values = bound(tx, query) | {"namespace": namespace, "cosine": cosine}
    found = tx.column(statement, beam=_FIRST_RING, **values)
    if len(found) == _FIRST_RING:
        found = tx.column(statement, beam=limit, **values)
    return list(dict.fromkeys(found))


def _legs(dimension: int, shortcut: str) -> str:
    """The passages that are `scanned` and the nearest that are `graphed`, each with its distance."""
    return f"""namespace AS MATERIALIZED (
                   SELECT EXISTS (SELECT {_IN_GRAPH} OFFSET {_break_even()}) AS is_graphed),
               scanned AS MATERIALIZED (
                   SELECT {_DISTANCE} FROM passages WHERE {_IN_NAMESPACE} AND graph = 0 AND {shortcut}
                   UNION ALL
                   SELECT {_DISTANCE} {_IN_GRAPH} AND NOT (SELECT is_graphed FROM namespace)),
               graphed AS (
                   SELECT memory_id, embedding::halfvec({dimension}) <#> %(query)s::halfvec AS distance
                   FROM passages
                   WHERE {_IN_NAMESPACE} AND graph = {dimension} AND (SELECT is_graphed FROM namespace)
                   ORDER BY distance LIMIT %(beam)s)"""


def _break_even() -> str:
    """All namespaces share the graph, so a walk costs all passages over one's own, and a scan one's own."""
    least = MIN_GRAPHED_PASSAGES
    return f"""(SELECT sqrt({least} * greatest({least}, reltuples / 2))::bigint
                FROM pg_class WHERE oid = 'passages'::regclass)"""


def _nearest(dimension: int, visibility: Visibility) -> Prepared:
    """Gives nothing beyond the farthest that the graph gave, since the graph may hold nearer ones unseen."""
    return Prepared(
        f"""WITH {_legs(dimension, visibility.shortcut("memory_id"))}
            SELECT is_graphed, ARRAY(
                SELECT ranked.memory_id
                FROM (SELECT memory_id, min(distance) AS distance
                      FROM (TABLE scanned UNION ALL TABLE graphed) p
                      WHERE NOT is_graphed OR distance <= (SELECT max(distance) FROM graphed)
                      GROUP BY memory_id ORDER BY distance, memory_id DESC) ranked,
                     {memory_by_id("ranked.memory_id")}
                WHERE {visibility.where} ORDER BY ranked.distance LIMIT %(limit)s) AS ids
            FROM namespace"""
    )


def cosines(tx: Transaction, query: Vector, ids: Sequence[UUID]) -> dict[UUID, float]:
    """Of the query with each of these memories, taken whole."""
    rows = tx.tuples(
        f"SELECT memory_id, least(1, 1 - (embedding <=> %(query)s::halfvec)) FROM ({_WHOLE}) whole",
        ids=list(ids),
        **bound(tx, query),
    )
    return dict(rows)


def close_pairs(tx: Transaction, ids: Sequence[UUID], threshold: float) -> dict[frozenset[UUID], float]:
    """The pairs among these memories whose cosine, taken whole, reaches the threshold."""
    rows = tx.rows(
        Prepared(
            f"""WITH whole AS MATERIALIZED ({_WHOLE})
                SELECT a.memory_id AS a, b.memory_id AS b, 1 - (a.embedding <=> b.embedding) AS cosine
                FROM whole a JOIN whole b
                  ON a.memory_id < b.memory_id AND 1 - (a.embedding <=> b.embedding) >= %(threshold)s"""
        ),
        model=_model(tx),
        ids=id_array(ids),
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
    return tx.models.embedder.model
