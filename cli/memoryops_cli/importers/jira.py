"""Jira's CSV export, as the issues that its REST API would give."""

from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Any

from memoryops.platform.errors import SetupError
from memoryops_cli.importers.dates import Calendar, Order, order_of
from memoryops_cli.importers.tables import Row, Table
from memoryops_cli.importers.upload import Importable, Problem

_KEY, _ID = ("issue key", "key"), ("issue id", "id")
_REQUIRED = {"Summary": ("summary",), "Issue key or Issue id": _KEY + _ID, "Created": ("created",)}
_DATES = ("created", "updated")
_NAMED = {"status": "status", "priority": "priority", "resolution": "resolution", "issuetype": "issue type"}
_PEOPLE = ("reporter", "creator", "assignee")
_KNOWN = {"summary", "description", *_KEY, *_ID, *_DATES, *_NAMED.values()}


class _BadRow(Exception):
    pass


def issues(file: Path, order: Order | None, zone: tzinfo, site: str | None) -> Iterator[Importable | Problem]:
    """Reads the file several times and holds one row, so that nothing is sent from a file that is misread."""
    table = Table.find(file, _KNOWN)
    if missing := [name for name, columns in _REQUIRED.items() if set(columns).isdisjoint(table.columns)]:
        raise SetupError(f"{file} lacks a column: {'; '.join(missing)}.")
    table.check_quotes()
    calendar = Calendar(order or order_of(_dates(table)), zone)
    for row in table.rows():
        where = f"row {row.number}"
        try:
            yield Importable(
                where, _issue(row, calendar, site, has_security="security level" in table.columns)
            )
        except _BadRow as error:
            yield Problem(where, str(error))


def _dates(table: Table) -> Iterator[tuple[str, str]]:
    for row in table.rows():
        for column in (*_DATES, "resolved"):
            yield f"{column.capitalize()}, row {row.number}", row.first(column)


def _issue(row: Row, calendar: Calendar, site: str | None, *, has_security: bool) -> dict[str, Any]:
    if row.fault:
        raise _BadRow(row.fault)
    if empty := [name for name, columns in _REQUIRED.items() if not row.first(*columns)]:
        raise _BadRow(f"Empty: {'; '.join(empty)}.")
    fields: dict[str, Any] = {
        "summary": row.first("summary"),
        "description": "\n\n".join(dict.fromkeys(row.cells.get("description", []))),
        "project": {"key": row.first("project key"), "name": row.first("project name")},
        "labels": row.cells.get("labels", []),
        "components": [
            {"name": name} for column in ("component/s", "components") for name in row.cells.get(column, [])
        ],
        "comment": {"comments": [_comment(cell, calendar) for cell in row.cells.get("comment", [])]},
        **{field: {"name": row.first(column)} for field, column in _NAMED.items()},
        **{role: {"displayName": row.first(role)} for role in _PEOPLE if role in row.cells},
        **{column: _date(column, row.first(column), calendar) for column in _DATES if column in row.cells},
    }
    if has_security:
        level = row.first("security level")
        fields["security"] = {"name": level} if level not in ("", "None") else None
    issue_id = row.first(*_ID).removesuffix(".0")
    if issue_id and not issue_id.isdecimal():
        raise _BadRow(f'Issue id: "{issue_id[:80]}" is not a whole number.')
    address = site and f"{site.rstrip('/')}/rest/api/2/issue/{issue_id}"
    return {"id": issue_id, "key": row.first(*_KEY), "self": address, "fields": fields}


def _date(column: str, text: str, calendar: Calendar) -> str:
    if (moment := calendar.read(text)) is None:
        raise _BadRow(f'{column.capitalize()}: "{text[:80]}" is not a date.')
    return moment.isoformat()


def _comment(cell: str, calendar: Calendar) -> dict[str, Any]:
    """A cell holds the time, the author and the text, with semicolons between."""
    time, author, body = [*cell.split(";", 2), "", ""][:3]
    created = calendar.read(time) if body else None
    if created is None:
        return {"body": cell}
    return {"body": body, "author": {"displayName": author}, "created": created.isoformat()}
