"""Makes an activity a memory. Whatever order a record and its edits arrive in, the end is the same."""

import hashlib
import unicodedata
from uuid import UUID

from memoryops.core.caller import Caller, NamespacedReach
from memoryops.core.config import WorkspaceConfig
from memoryops.core.fields import CONTROL_CHARACTERS, MAX_CONTENT, MAX_LABEL, MAX_TAG, MAX_TAGS, MAX_URL
from memoryops.core.transaction import Transaction
from memoryops.ingest.source import Activity
from memoryops.memories import store
from memoryops.memories.models import Memory, NewMemory
from memoryops.platform.session import Row

_CUT = "\n[Cut here. The rest is in the raw event.]"


def remember(tx: Transaction, caller: Caller, namespace: str, event: Row, activity: Activity) -> Memory:
    """`event` is the raw event that the activity was read from."""
    content = _content(activity)
    record = f"{event['source']}:{_line(activity.record, 500)}"
    # An id and a time do not identify an event, so what it says is part of its identity.
    original = hashlib.sha256(f"{activity.occurred_at} {content}".encode()).digest()
    is_edit = activity.revised_at is not None
    tx.lock(record)
    known = tx.first(
        """SELECT r.* FROM source_records r JOIN memories m ON m.id = r.memory_id
           WHERE r.workspace_id = %(workspace_id)s AND record = %(record)s
             AND (%(is_edit)s OR original IS NULL OR original = %(original)s)
           ORDER BY strpos(m.content, %(earlier_text)s) = 0, memory_id LIMIT 1""",
        earlier_text=activity.earlier_text,
        record=record,
        is_edit=is_edit,
        original=original,
    )
    if known is None:
        new = _new_memory(caller.config, namespace, event, activity, content)
        (memory,) = store.add(tx, [new], by=caller.actor, priority="interactive")
        tx.insert(
            "source_records", {"workspace_id": tx.workspace_id, "memory_id": memory.id, "record": record}
        )
    else:
        memory = _add_evidence(tx, known["memory_id"], event["id"])
        is_latest = activity.revised_at and activity.revised_at >= (
            known["revised_at"] or activity.revised_at
        )
        if is_latest and memory.content != content:
            outdated = _ruled_tags(caller.config, memory.source, memory.content)
            kept = [tag for tag in memory.tags if tag not in outdated]
            changes = {
                "content": content,
                "tags": _tags(*kept, *_ruled_tags(caller.config, memory.source, content)),
            }
            memory = store.revise(tx, memory, changes, by=caller.actor, at=activity.revised_at)
    tx.execute(
        """UPDATE source_records
           SET original = coalesce(original, %(original)s), revised_at = greatest(revised_at, %(revised_at)s)
           WHERE workspace_id = %(workspace_id)s AND memory_id = %(memory_id)s""",
        memory_id=memory.id,
        original=None if is_edit else original,
        revised_at=activity.revised_at,
    )
    return memory


def _add_evidence(tx: Transaction, memory_id: UUID, event_id: UUID) -> Memory:
    # Deleted or not: a memory that a person removed stays removed, and is not made anew.
    row = tx.one(
        f"""UPDATE memories m SET source_events = array_append(source_events, %(event_id)s)
            WHERE {store.THIS_MEMORY} RETURNING *""",
        id=memory_id,
        event_id=event_id,
    )
    return store.to_memory(row)


def _new_memory(
    config: WorkspaceConfig, namespace: str, event: Row, activity: Activity, content: str
) -> NewMemory:
    return NewMemory(
        place=NamespacedReach(namespace, repo=_line(activity.repo) or None),
        kind="event",
        content=content,
        source=event["source"],
        source_ref=_line(activity.record),
        importance_score=getattr(config.importance_weights, activity.weight),
        occurred_at=activity.occurred_at or event["received_at"],
        url=_line(activity.url, MAX_URL) or None,
        actor=_line(activity.actor) or None,
        thread=_line(activity.thread) or None,
        entities=activity.entities,
        tags=_tags(*activity.tags, *_ruled_tags(config, event["source"], content)),
        metadata={"event": activity.type, **activity.metadata},
        source_events=[event["id"]],
    )


def _ruled_tags(config: WorkspaceConfig, source: str, content: str) -> list[str]:
    folded = content.casefold()
    rules = (rule for rule in config.tag_rules if rule.source in (None, source))
    return [rule.tag for rule in rules if rule.contains.casefold() in folded]


def _tags(*names: str) -> list[str]:
    fitted = (_line(name.replace(",", " "), MAX_TAG) for name in names)
    return list(dict.fromkeys(filter(None, fitted)))[:MAX_TAGS]


def _content(activity: Activity) -> str:
    headline, url, text = _line(activity.headline, 2000), _line(activity.url, MAX_URL), activity.text
    room = MAX_CONTENT - len(f"{headline}\n\n\n\n{url}")
    if len(text) > room:
        text = text[: room - len(_CUT)] + _CUT
    return "\n\n".join(filter(None, [headline, text, url]))


def _line(value: str, limit: int = MAX_LABEL) -> str:
    """An authentic event is never refused for the shape of a field, so the field is made to fit."""
    return unicodedata.normalize("NFC", CONTROL_CHARACTERS.sub(" ", value[:limit]))[:limit].strip()
