"""The keyword index in PostgreSQL: a postings table, written in the same transaction as the memory."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from uuid import UUID

from psycopg.types.json import Jsonb

from memoryops.core.transaction import Transaction
from memoryops.platform.session import IDS, Prepared, id_array
from memoryops.search import bm25
from memoryops.search.analyser import analyse
from memoryops.search.bm25 import KeywordQuery
from memoryops.search.visibility import Visibility, memory_by_id

# Beyond its rarest terms, a long query costs time and changes little.
_MAX_QUERY_TERMS = 48
# Terms nominate, rarest first, until they have this many postings. All of them count in the scoring.
_MAX_POSTINGS = 15_000
# Without the common terms the order is rougher, so this many times as many memories are nominated.
_SPARE = 3

_IN_NAMESPACE = "workspace_id = %(workspace_id)s AND namespace = %(namespace)s"

# For a row of `memories m`: its length, and then how often it holds each of %(terms)s.
COUNTS_OF_M = """(
    SELECT length || ARRAY(SELECT (frequencies -> term)::integer FROM unnest(%(terms)s::text[]) term)
    FROM keyword_documents WHERE memory_id = m.id)"""


@dataclass(frozen=True)
class Document:
    memory_id: UUID
    namespace: str
    text: str


def add(tx: Transaction, documents: Sequence[Document]) -> None:
    analysed = [(document, analyse(document.text)) for document in documents]
    tx.execute(
        Prepared("""WITH added AS (
               INSERT INTO keyword_documents
               SELECT memory_id, %(workspace_id)s, namespace, length, frequencies
               FROM jsonb_to_recordset(%(documents)s)
                    AS given (memory_id uuid, namespace text, length integer, frequencies jsonb)
               RETURNING *),
           posted AS (
               INSERT INTO postings
               SELECT workspace_id, memory_id, value::integer, length, namespace, key
               FROM added, jsonb_each(frequencies) ON CONFLICT DO NOTHING)
           INSERT INTO corpus_changes
           SELECT workspace_id, namespace, count(*), sum(length) FROM added GROUP BY 1, 2"""),
        documents=Jsonb([_record(document, terms) for document, terms in analysed]),
    )


def remove(tx: Transaction, ids: Collection[UUID]) -> None:
    # By their places on disk, so that each posting is found through its key whatever the planner believes.
    tx.execute(
        Prepared(f"""WITH removed AS (
               DELETE FROM keyword_documents
               WHERE workspace_id = %(workspace_id)s AND memory_id = ANY({IDS}) RETURNING *),
           unposted AS (
               DELETE FROM postings WHERE ctid = ANY(ARRAY(
                   SELECT (SELECT ctid FROM postings p
                           WHERE p.workspace_id = r.workspace_id AND p.namespace = r.namespace
                             AND p.term = held COLLATE "C" AND p.memory_id = r.memory_id)
                   FROM removed r, jsonb_object_keys(frequencies) held)))
           INSERT INTO corpus_changes
           SELECT workspace_id, namespace, -count(*), -sum(length) FROM removed GROUP BY 1, 2"""),
        ids=id_array(ids),
    )


def weigh(tx: Transaction, namespace: str, query: str) -> KeywordQuery:
    terms = list(analyse(query))
    corpus = tx.one(
        Prepared(f"""SELECT coalesce(sum(documents), 0)::bigint AS documents,
                   coalesce(sum(length), 0)::bigint AS length,
                   ARRAY(SELECT (SELECT count(*) FROM postings WHERE {_IN_NAMESPACE} AND term = asked)
                         FROM unnest(%(terms)s::text[]) AS asked) AS holding
            FROM corpus_changes WHERE {_IN_NAMESPACE}"""),
        namespace=namespace,
        terms=terms,
    )
    holding = dict(zip(terms, corpus["holding"], strict=True))
    # An unknown term weighs as the rarest known one could, or it would drown the rest in a small store.
    rarity = {term: bm25.rarity(corpus["documents"], max(count, 1)) for term, count in holding.items()}
    known = sorted((term for term in terms if holding[term]), key=holding.__getitem__)
    left_out = sum(rarity[term] for term in known[_MAX_QUERY_TERMS:])
    used = known[:_MAX_QUERY_TERMS]
    postings = dict(zip(used, accumulate(holding[term] for term in used), strict=True))
    return KeywordQuery(
        weights={term: rarity[term] for term in used},
        common={term for term in used[1:] if postings[term] > _MAX_POSTINGS},
        total_weight=sum(rarity.values()) - left_out,
        mean_length=max(corpus["length"], 1) / max(corpus["documents"], 1),
    )


def nominate(tx: Transaction, query: KeywordQuery, visibility: Visibility, limit: int) -> list[UUID]:
    """The visible memories with the highest BM25."""
    if query.common:
        found = _best(tx, query.only(query.weights.keys() - query.common), visibility, _SPARE * limit)
        if len(found) >= limit:
            return found
    return _best(tx, query, visibility, limit)


def _best(tx: Transaction, query: KeywordQuery, visibility: Visibility, limit: int) -> list[UUID]:
    damping = "%(fixed)s + %(per_term)s * p.length"
    return tx.column(
        Prepared(f"""SELECT ranked.memory_id
            FROM (SELECT p.memory_id, sum(q.weight * p.frequency / (p.frequency + {damping})) AS score
                  FROM unnest(%(terms)s::text[], %(weights)s::float8[]) AS q (asked, weight),
                       LATERAL (SELECT * FROM postings WHERE {_IN_NAMESPACE} AND term = asked OFFSET 0) p
                  WHERE {visibility.shortcut("p.memory_id")}
                  GROUP BY p.memory_id ORDER BY score DESC, p.memory_id DESC) ranked,
                 {memory_by_id("ranked.memory_id")}
            WHERE {visibility.where} ORDER BY ranked.score DESC LIMIT %(limit)s"""),
        terms=list(query.weights),
        weights=list(query.weights.values()),
        fixed=bm25.K1 * (1 - bm25.B),
        per_term=bm25.K1 * bm25.B / query.mean_length,
        limit=limit,
        **visibility.values,
    )


def recount_corpus(tx: Transaction) -> None:
    tx.lock("corpus")
    tx.execute(
        """WITH dropped AS (DELETE FROM corpus_changes WHERE workspace_id = %(workspace_id)s)
           INSERT INTO corpus_changes
           SELECT workspace_id, namespace, count(*), sum(length) FROM keyword_documents
           WHERE workspace_id = %(workspace_id)s GROUP BY 1, 2"""
    )


def fold_corpus_changes(tx: Transaction) -> None:
    tx.lock("corpus")
    tx.execute(
        """WITH folded AS (
               DELETE FROM corpus_changes WHERE workspace_id = %(workspace_id)s AND namespace IN (
                   SELECT namespace FROM corpus_changes WHERE workspace_id = %(workspace_id)s
                   GROUP BY namespace HAVING count(*) > 1)
               RETURNING *)
           INSERT INTO corpus_changes
           SELECT workspace_id, namespace, sum(documents), sum(length) FROM folded GROUP BY 1, 2"""
    )


def _record(document: Document, terms: Counter[str]) -> dict[str, object]:
    return {
        "memory_id": str(document.memory_id),
        "namespace": document.namespace,
        "length": terms.total(),
        "frequencies": terms,
    }
