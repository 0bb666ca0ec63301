"""The history's index: a number for each value by which an entry can be found.

One B-tree serves every filter, in PostgreSQL and in an archive's SQLite file alike. Only the ids that an
entry names differ: PostgreSQL finds those with `entries_about()`, in a tenth of the space.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence

from memoryops.platform.session import Row, Session

_MOST_METADATA = 20

# The entries that have any of %(keys)s.
FOUND = (
    "SELECT entry_id FROM ledger_keys WHERE workspace_id = %(workspace_id)s AND key = ANY(%(keys)s::bigint[])"
)


# The entries that name any of %(about)s.
ABOUT = "SELECT entry_id FROM entries_about(%(about)s::uuid[])"


def key(field: str, value: object) -> int:
    return int.from_bytes(hashlib.sha256(f"{field} {value}".encode()).digest()[:8], signed=True)


def of(entry: Row) -> set[int]:
    """Of an entry with its details."""
    named = ("operation", "actor", "error", "namespace", "user_id", "session_id")
    plain = sorted(each for each in (entry["diff"] or {}).items() if isinstance(each[1], str | int))
    terms = [
        *((field, entry[field]) for field in named),
        *(("name", entry[field]) for field in ("action", "name")),
        ("success", entry["error"] and "false"),
        *(("tag", tag) for tag in entry["tags"] or ()),
        *(("metadata", f"{name}={_spelled(value)}") for name, value in plain[:_MOST_METADATA]),
    ]
    return {key(field, value) for field, value in terms if value is not None}


def of_ids(entry: Row) -> set[int]:
    """The keys of the ids that it names. Archives have these, and so do the entries of schema 9."""
    return {key("about", each) for each in (entry["target_id"], *entry["versions"]) if each is not None}


def as_array(keys: Iterable[int]) -> str:
    return f"{{{','.join(map(str, keys))}}}"


def remove(session: Session, entries: Sequence[tuple[Row, Collection[int]]]) -> None:
    rows = [(each, entry["occurred_at"], entry["id"]) for entry, keys in entries for each in keys]
    session.execute(
        """DELETE FROM ledger_keys WHERE ctid = ANY(ARRAY(
               SELECT (SELECT ctid FROM ledger_keys
                       WHERE (workspace_id, key, occurred_at, entry_id)
                         = (%(workspace_id)s, asked, at, entry))
               FROM unnest(%(keys)s::bigint[], %(times)s::timestamptz[], %(ids)s::uuid[])
                 AS given (asked, at, entry)))""",
        keys=as_array(row[0] for row in rows),
        times=[row[1] for row in rows],
        ids=[row[2] for row in rows],
    )


def _spelled(value: str | int) -> str:
    return value if isinstance(value, str) else json.dumps(value)
