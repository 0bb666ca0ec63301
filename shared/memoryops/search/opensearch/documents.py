"""Memories as OpenSearch documents, and writing them in bulk."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from memoryops.core.policy import Governance
from memoryops.platform import telemetry
from memoryops.platform.opensearch import SearchServer
from memoryops.platform.session import Row
from memoryops.search.opensearch.indexes import SLOW_SECONDS, write_alias

SELECT = """
    SELECT m.id, revision, deleted_at, m.namespace, agent_id, user_id, repo, memory_type, kind, status,
           source, tags, entity_keys, importance_score, pinned, occurred_at, expires_at, superseded_at,
           governance, frequencies,
           ARRAY(SELECT embedding::text FROM passages WHERE memory_id = m.id AND model = %(model)s) passages
    FROM memories m LEFT JOIN keyword_documents d ON d.memory_id = m.id
    WHERE m.workspace_id = %(workspace_id)s
"""

# The smallest managed servers take requests of 10 MB.
_MAX_REQUEST_BYTES = 4_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def indexed_value(name: str, value: Any) -> Any:
    """The same for a document's field and for a filter on it."""
    if isinstance(value, datetime):
        # OpenSearch's own dates would lose the microseconds, or the years before 1970.
        return (value - _EPOCH) // timedelta(microseconds=1)
    return value.lower() if name == "repo" and value else value


def write(server: SearchServer, index: str, rows: Sequence[Row], *, searchable: bool) -> set[UUID]:
    """Returns the memories that the index now holds at their revision, or a later one."""
    written = set()
    for body in _requests(rows):
        with server.calling() as client:
            reply = client.bulk(
                index=write_alias(index),
                body=body,
                refresh="wait_for" if searchable else "false",
                require_alias=True,
                request_timeout=SLOW_SECONDS,
            )
        # Items fail one by one, under HTTP 200.
        for item in (each["index"] for each in reply["items"]):
            if item["status"] in (200, 201, 409):
                written.add(UUID(item["_id"]))
            else:
                telemetry.count("IndexFailures")
                telemetry.logger.warning(
                    "OpenSearch refused a memory", memory_id=item["_id"], error=item["error"]["type"]
                )
    return written


def _requests(rows: Sequence[Row]) -> Iterator[str]:
    body = ""
    for row in rows:
        # Versioned, so that a write which arrives late cannot undo a newer one.
        action = {"index": {"_id": str(row["id"]), "version": row["revision"], "version_type": "external"}}
        lines = f"{json.dumps(action)}\n{json.dumps(_document(row))}\n"
        if body and len(body) + len(lines) > _MAX_REQUEST_BYTES:
            yield body
            body = ""
        body += lines
    if body:
        yield body


def _document(row: Row) -> dict[str, Any]:
    # An empty document, not a deletion: OpenSearch forgets a deleted one's version after a minute.
    if row["deleted_at"] is not None:
        return {}
    fields = row.keys() - {"id", "revision", "deleted_at", "governance", "frequencies", "passages"}
    return {
        **{name: indexed_value(name, row[name]) for name in fields},
        **(_policy_fields(Governance(**row["governance"])) if row["governance"] else {}),
        "terms": "".join(f"{term} " * count for term, count in (row["frequencies"] or {}).items()),
        "passages": [{"vector": json.loads(vector)} for vector in row["passages"]],
    }


def _policy_fields(block: Governance) -> dict[str, Any]:
    return {
        "is_governed": True,
        "purposes": block.purposes,
        "jurisdiction": block.jurisdiction and block.jurisdiction.lower(),
        "retain_until": indexed_value("retain_until", block.retain_until),
    }
