"""Import. It adds what is missing and changes nothing that is there, so a page can be sent twice."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import UUID

import psycopg
from pydantic import Field
from pydantic_core import to_json

from memoryops.core.caller import Caller
from memoryops.core.operation import operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject
from memoryops.memories import erased, notes, removal, store
from memoryops.memories.entities import filter_keys
from memoryops.memories.models import Memory, versions_of
from memoryops.memories.notes import Note
from memoryops.platform.errors import Conflict, InvalidRequest
from memoryops.platform.session import Row
from memoryops.portability import identity
from memoryops.portability.catalogue import TYPES, read_line
from memoryops.portability.document_lines import Document
from memoryops.portability.line import Line, Mark
from memoryops.portability.memory_lines import MemoryLine, Succession
from memoryops.portability.older_lines import without_erased_text

T = TypeVar("T")


class ImportRequest(Request):
    lines: list[dict[str, Any] | None]


class Imported(Reply):
    imported: int = Field(description="Lines, of all types.")
    skipped: int = Field(description="They were there already, or what they belong to is not.")
    erased: int = Field(description="Left out, since they were erased.")
    by_type: dict[str, int] = Field(description="Of the imported.")


@operation("workspace.import", "ADD", role="admin")
def import_lines(tx: Transaction, caller: Caller, request: ImportRequest) -> Imported:
    """Add a page of an export, or notes, one on each line. If any line is bad, none is stored."""
    given = {number: line for number, line in enumerate(request.lines, start=1) if line is not None}
    by_kind: defaultdict[type, list[Any]] = defaultdict(list)
    for line in (read_line(fields, number) for number, fields in given.items()):
        by_kind[type(line)].append(line)
    tx.lock("import")
    added, left_out, memories = Counter[str](), 0, list[Memory]()
    for name, kind in TYPES.items():
        lines = without_erased_text(tx, _unerased(tx, by_kind[kind], lambda line: line.marks))
        left_out += len(by_kind[kind]) - len(lines)
        if lines:
            lines = identity.with_free_ids(tx, lines)
            with _blaming(name):
                keys = _store(tx, kind, lines)
            added[name] = len(keys)
            if kind is MemoryLine:
                revived = _revive(tx, lines)
                added[name] += len(revived)
                memories += [*_index(tx, keys), *revived]
    written = notes.add_all(tx, caller, _unerased(tx, by_kind[Note], _marks_of))
    left_out += len(by_kind[Note]) - len(written)
    added["memory"] += len(written)
    tx.subject = Subject("workspace", tx.workspace_id, versions_of(memories + written), diff=dict(+added))
    skipped = len(given) - added.total() - left_out
    return Imported(imported=added.total(), skipped=skipped, erased=left_out, by_type=+added)


def _marks_of(note: Note) -> Iterator[Mark]:
    """One that does not say when it happened may be old."""
    yield Mark(erased.of_note(note.content), note.occurred_at)
    if note.user_id:
        yield Mark(erased.of_user(note.user_id), note.occurred_at)
    if note.actor:
        yield from (
            Mark(mark, note.occurred_at) for mark in erased.of_anyone_called(erased.NOTES, note.actor)
        )


def _unerased(tx: Transaction, lines: Sequence[T], marks_of: Callable[[T], Iterable[Mark]]) -> list[T]:
    marks = [list(marks_of(line)) for line in lines]
    when = erased.among(tx, {mark.digest for its in marks for mark in its})
    return [
        line
        for line, its in zip(lines, marks, strict=True)
        if not any(digest in when and (after is None or after <= when[digest]) for digest, after in its)
    ]


def _store(tx: Transaction, kind: type[Line], lines: Sequence[Line]) -> list[Any]:
    """Returns something of each line that was new: a memory's id."""
    if kind is Succession:
        return [line for line in lines if isinstance(line, Succession) and _supersede(tx, line)]
    rows = list(
        {tuple(getattr(line, name) for name in kind.order): _row(tx, line) for line in lines}.values()
    )
    if kind in (MemoryLine, Document):
        store.open_namespaces(tx, {row["namespace"] for row in rows})
    columns = ", ".join(rows[0])
    new = tx.column(
        f"""INSERT INTO {kind.table} AS stored (workspace_id, {columns})
            SELECT %(workspace_id)s, {columns} FROM json_populate_recordset(NULL::{kind.table}, %(rows)s) t
            WHERE {kind.has_parents(shown=False)} AND {kind.fits}
            ON CONFLICT {kind.on_conflict} RETURNING {kind.order[0]}""",
        rows=to_json(rows).decode(),
    )
    own = [line.id for line in lines if isinstance(line, MemoryLine | Document)]
    if not all(identity.owners(tx, own).values()):
        raise Conflict("Another workspace took one of these ids meanwhile. Send the page again.")
    return new


def _row(tx: Transaction, line: Line) -> Row:
    row = line.model_dump(mode="json")
    if isinstance(line, MemoryLine):
        row |= {
            "entity_keys": filter_keys(line.entities),
            "token_count": tx.services.count_tokens(line.content),
        }
    return row


def _supersede(tx: Transaction, line: Succession) -> bool:
    """Never in a circle."""
    is_new = tx.first(
        f"""WITH RECURSIVE successors (id) AS (
                SELECT id FROM memories WHERE id = %(by)s AND workspace_id = %(workspace_id)s
                UNION SELECT (SELECT superseded_by FROM memories WHERE id = s.id) FROM successors s)
            UPDATE memories m SET superseded_by = %(by)s
            WHERE {store.THIS_MEMORY} AND superseded_by IS NULL AND superseded_at IS NOT NULL
              AND (SELECT bool_and(id <> %(id)s) FROM successors) RETURNING id""",
        id=line.id,
        by=line.superseded_by,
    )
    return is_new is not None


def _revive(tx: Transaction, lines: Sequence[Line]) -> list[Memory]:
    """What was only pruned here, or went with its namespace, comes back."""
    live = {line.id for line in lines if isinstance(line, MemoryLine) and line.deleted_at is None}
    return [each for each in removal.revive(tx, list(live), ["pruned", "namespace"]) if each.id in live]


def _index(tx: Transaction, ids: list[UUID]) -> list[Memory]:
    memories = store.load(tx, ids, store.ANY_STATE)
    store.index_again(tx, memories)
    store.request_embedding(
        tx, {each.id: each.token_count for each in memories if not each.deleted_at}, "bulk"
    )
    return memories


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except psycopg.errors.UniqueViolation:
        raise Conflict(
            "A document of this import has the path of another one here. Nothing was stored."
        ) from None
    except (psycopg.DataError, psycopg.errors.ProgramLimitExceeded):
        raise InvalidRequest(f"A line of type {name} has a value that is too large to store.") from None
