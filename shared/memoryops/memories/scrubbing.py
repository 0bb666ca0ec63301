"""Takes text out of memories without making a version, since the old text must not stay."""

from collections.abc import Collection, Sequence
from functools import partial, reduce
from typing import Any
from uuid import UUID

from psycopg.types.json import Json

from memoryops.core.policy import HELD
from memoryops.core.transaction import Transaction
from memoryops.memories import links, removal, store
from memoryops.memories.models import Memory
from memoryops.pipeline.outbox import enqueue
from memoryops.platform.session import Prepared
from memoryops.search import vectors
from memoryops.search.visibility import PLAIN_KINDS, memory_by_id

GONE = "(deleted at its source)"
# For a row of `memories m`. A document's sections, facts, and what is under a legal hold keep their text.
SHOWN_CONTENT = f"CASE WHEN m.deleted_because = 'source' THEN '{GONE}' ELSE m.content END"
SHORTEST_QUOTE = 12
"""Shorter words may be in a text without being a quote."""

Swap = tuple[str, str]


def as_shown(memory: Memory) -> Memory:
    """What its source deleted is listed without its words."""
    if memory.deleted_because != "source":
        return memory
    blank: dict[str, Any] = {"content": GONE, "summary": None, "entities": [], "tags": [], "metadata": {}}
    return memory.model_copy(update=blank)


def scrub(tx: Transaction, memories: Sequence[Memory]) -> None:
    """Empties memories that their source has deleted, and what quotes them. The caller has locked them."""
    for memory in memories:
        if memory.kind not in PLAIN_KINDS or memory.content == GONE:
            continue
        for text in [memory.content, *_old_texts(tx, memory.id).values()]:
            withdraw_quotes(tx, memory, text, "")
        if not (memory.governance and memory.governance.legal_hold):
            tx.execute("DELETE FROM memory_versions WHERE memory_id = %(id)s", id=memory.id)
            kept = {name: value for name, value in memory.metadata.items() if name == "event"}
            rewrite(tx, memory, content=GONE, entities=[], tags=[], metadata=kept)


def withdraw_quotes(tx: Transaction, memory: Memory, old: str, new: str) -> None:
    """From all that was made from a memory, takes the words that were in its old text and not in its new."""

    def is_lost(words: str | None) -> bool:
        return bool(words) and str(words).casefold() in old.casefold() and str(words) not in new

    body = old.removesuffix(memory.url or "").partition("\n\n")[2].strip()
    for made in made_from(tx, memory.id):
        excerpt = made.metadata.get("evidence_excerpt") or ""
        if made.kind == "fact":
            claims = tx.tuples("SELECT id, excerpt FROM claims WHERE fact_id = %(id)s", id=made.id)
            lost = [claim for claim, words in claims if is_lost(words)]
            tx.execute("UPDATE claims SET excerpt = NULL WHERE id = ANY(%(ids)s)", ids=lost)
        else:
            least = 1 if made.source == "reflection" else SHORTEST_QUOTE
            quotes = [each for each in (body, excerpt) if is_lost(each) and len(each) >= least]
            reword(tx, made, [(each, GONE) for each in quotes])
        if is_lost(excerpt):
            drop_excerpts(tx, [made.id])
        if made.source == "llm" and is_lost(made.metadata.get("object") or made.metadata.get("name")):
            _drop_if_alone(tx, made)


def made_from(tx: Transaction, memory_id: UUID) -> list[Memory]:
    """Locked, and without those under a legal hold."""
    ids = tx.column(
        Prepared(
            f"""SELECT m.id FROM links l, {memory_by_id("l.source_id")}
                WHERE target_id = %(id)s AND relation IN ('derived_from', 'merged_from') AND NOT {HELD}"""
        ),
        id=memory_id,
    )
    return store.lock_and_load(tx, ids, store.ANY_STATE) if ids else []


def drop_excerpts(tx: Transaction, ids: Collection[UUID]) -> None:
    for memory in store.lock_and_load(tx, list(ids), store.ANY_STATE):
        if memory.metadata.get("evidence_excerpt"):
            store.update(tx, memory.id, metadata=Json(memory.metadata | {"evidence_excerpt": None}))


def reword(tx: Transaction, memory: Memory, swaps: Sequence[Swap], **details: Any) -> bool:
    """Replaces words in all of a memory's versions. Returns whether anything changed."""

    swapped = partial(with_swaps, swaps=swaps)

    quoting = {number: text for number, text in _old_texts(tx, memory.id).items() if swapped(text) != text}
    for version, text in quoting.items():
        tx.execute(
            """UPDATE memory_versions SET content = %(content)s
               WHERE memory_id = %(id)s AND version = %(version)s""",
            id=memory.id,
            version=version,
            content=swapped(text),
        )
    now = dict(memory) | {"entities": memory.stated_entities}
    wanted = details | {"content": swapped(memory.content)}
    if not quoting and all(now[name] == value for name, value in wanted.items()):
        return False
    rewrite(tx, memory, **wanted)
    return True


def with_swaps(text: str, swaps: Sequence[Swap]) -> str:
    return reduce(lambda text, swap: text.replace(*swap) if swap[0] else text, swaps, text)


def rewrite(tx: Transaction, memory: Memory, *, content: str, **columns: Any) -> Memory:
    """Sets a memory's text, and drops all that was worked out from the text before."""
    tx.execute("UPDATE assets SET metadata = '{}' WHERE memory_id = %(id)s", id=memory.id)
    stated = columns.get("entities", memory.stated_entities)
    columns |= store.derived_from_text(tx, content, stated, memory.scope.repo)
    columns |= {"summary": None, "summary_by": None, "embedding_id": None}
    if "metadata" in columns:
        columns["metadata"] = Json(columns["metadata"])
    rewritten = store.update(tx, memory.id, content=content, **columns)
    store.index_again(tx, [rewritten])
    vectors.remove(tx, [memory.id])
    if rewritten.deleted_at is None:
        store.request_embedding(tx, {memory.id: rewritten.token_count}, "bulk")
    return rewritten


def _old_texts(tx: Transaction, memory_id: UUID) -> dict[int, str]:
    return dict(
        tx.tuples("SELECT version, content FROM memory_versions WHERE memory_id = %(id)s", id=memory_id)
    )


def _drop_if_alone(tx: Transaction, extracted: Memory) -> None:
    """What an LLM read from one text says nothing but that text."""
    if len(links.targets_of(tx, extracted.id, "derived_from")) == 1:
        removal.soft_delete(tx, [extracted.id], "source")
        enqueue(tx, "refresh_facts", [extracted.id] if extracted.kind == "fact" else [], "interactive")
