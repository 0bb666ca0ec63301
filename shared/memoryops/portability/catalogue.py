"""Every type of line, in the order in which they go out and must come in."""

from typing import Any

from memoryops.core.lines import ExportLine
from memoryops.core.schema import validate
from memoryops.core.strict_json import check_storable
from memoryops.erasure.owners import TABLES
from memoryops.memories.notes import Note
from memoryops.platform.errors import InvalidRequest

TYPES: dict[str, type[ExportLine]] = {
    name: line for table in TABLES if not isinstance(table.export, str) for name, line in table.export.items()
}


def read_line(given: dict[str, Any], number: int) -> ExportLine | Note:
    """One without a `type` is a new note, as `POST /v1/memory` takes it."""
    fields = dict(given)
    try:
        check_storable(fields)
        if "type" not in fields:
            return validate(Note, {"check_duplicates": False} | fields)
        name = fields.pop("type")
        if not isinstance(name, str) or name not in TYPES:
            raise InvalidRequest(f"type: must be one of {', '.join(TYPES)}")
        return validate(TYPES[name], fields)
    except InvalidRequest as error:
        raise InvalidRequest(f"Line {number}: {error}") from None
