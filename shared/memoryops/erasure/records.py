"""Deletes memories for good, and mends what leaned on them."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from memoryops.core.transaction import Transaction
from memoryops.erasure.lineage import CITES
from memoryops.ingest import tombstones
from memoryops.knowledge import entity_store, refreshing
from memoryops.knowledge.topics import Topic
from memoryops.memories import erased, removal, scrubbing, store
from memoryops.memories.models import Memory
from memoryops.search.visibility import memory_by_id

BY = "erasure"

_COUNTED = {"versions": "memory_versions", "passages": "passages", "assets": "assets"}


def delete(tx: Transaction, memories: Sequence[Memory]) -> Counter[str]:
    ids = [memory.id for memory in memories]
    counts = Counter(memories=len(ids))
    for name, table in _COUNTED.items():
        (counts[name],) = tx.column(f"SELECT count(*) FROM {table} WHERE memory_id = ANY(%(ids)s)", ids=ids)
    counts["documents"] = _delete_documents(tx, ids)
    notes = [memory for memory in memories if memory.kind == "note"]
    first = "SELECT content FROM memory_versions WHERE memory_id = ANY(%(ids)s) AND version = 1"
    texts = [*(note.content for note in notes), *tx.column(first, ids=[note.id for note in notes])]
    erased.add(tx, [*map(erased.of_record, ids), *map(erased.of_note, texts)])
    tombstones.raise_for(tx, ids)
    freed = _members_that_stay(tx, ids)
    facts = [memory for memory in memories if memory.kind == "fact"]
    # What a fact replaced does not become true again, as what a correction replaced does.
    removal.soft_delete(tx, [fact.id for fact in facts], "pruned")
    removal.soft_delete(tx, [memory.id for memory in memories if memory.kind != "fact"], "request")
    _blank_claims(tx, facts)
    cited_by = _uncite(tx, ids)
    tx.execute(f"DELETE FROM memories m WHERE {store.THESE_MEMORIES}", ids=ids)
    _drop_lone_claims(tx, facts)
    counts["members_restored"] = len(removal.restore(tx, freed))
    _mend_facts(tx, cited_by)
    _mend_entities(
        tx, [each.superseded_by for each in memories if each.kind == "entity" and each.superseded_by]
    )
    return counts


def _delete_documents(tx: Transaction, ids: list[UUID]) -> int:
    documents = tx.column("SELECT DISTINCT document_id FROM chunks WHERE memory_id = ANY(%(ids)s)", ids=ids)
    versions = tx.column(
        "SELECT sha256 FROM document_versions WHERE document_id = ANY(%(ids)s)", ids=documents
    )
    erased.add(tx, [*map(erased.of_record, documents), *map(erased.of_document, versions)])
    return tx.execute("DELETE FROM documents WHERE id = ANY(%(ids)s)", ids=documents)


def _members_that_stay(tx: Transaction, ids: list[UUID]) -> list[UUID]:
    return tx.column(
        f"""SELECT DISTINCT m.id FROM links l, {memory_by_id("l.target_id")}
            WHERE source_id = ANY(%(ids)s) AND relation = 'merged_from' AND m.id <> ALL(%(ids)s)
              AND m.deleted_because = 'merged'
              AND (SELECT coalesce(deleted_because, 'merged') FROM memories
                WHERE id = source_id) = 'merged'""",
        ids=ids,
    )


def _blank_claims(tx: Transaction, facts: Sequence[Memory]) -> None:
    """Without its value, each still ends the value before it, and says that its event was read."""
    tx.execute(
        """UPDATE claims SET object = NULL, excerpt = NULL, evidence = '{}', fact_id = NULL,
                  effect = CASE WHEN effect = 'replaces' AND m.status = 'approved'
                    THEN effect ELSE 'removes' END
           FROM memories m WHERE m.id = fact_id AND fact_id = ANY(%(ids)s)""",
        ids=[fact.id for fact in facts],
    )


def _drop_lone_claims(tx: Transaction, facts: Sequence[Memory]) -> None:
    tx.execute(
        """DELETE FROM claims c WHERE workspace_id = %(workspace_id)s AND topic = ANY(%(topics)b::bytea[])
             AND object IS NULL AND event_id IS NULL AND NOT EXISTS (
                 SELECT FROM facts
                   WHERE (workspace_id, topic, predicate) = (c.workspace_id, c.topic, c.predicate))""",
        topics=[Topic.of(fact).digest for fact in facts],
    )


def _uncite(tx: Transaction, ids: list[UUID]) -> set[UUID]:
    """Returns the facts that stay, and have lost evidence."""
    query = f"""UPDATE claims
                SET excerpt = NULL,
                  evidence = ARRAY(SELECT each FROM unnest(evidence) each WHERE each <> ALL(%(ids)s))
                WHERE workspace_id = %(workspace_id)s AND {CITES} RETURNING fact_id"""
    return set(filter(None, tx.column(query, ids=ids)))


def _mend_facts(tx: Transaction, ids: set[UUID]) -> None:
    scrubbing.drop_excerpts(tx, ids)
    refreshing.refresh(tx, store.load(tx, list(ids), store.UNDELETED), by=BY)


def _mend_entities(tx: Transaction, ids: list[UUID]) -> None:
    """An entity's text lists the names of those that were merged into it."""
    for entity in store.load(tx, ids, store.ANY_STATE):
        for each in (entity, entity_store.root_of(tx, entity)):
            entity_store.describe_again(tx, each, by=BY)
            tx.execute(
                """UPDATE memory_versions SET content = (SELECT content FROM memories WHERE id = memory_id)
                   WHERE memory_id = %(id)s""",
                id=each.id,
            )
