"""JSON from outside: parsed within limits, and checked for what PostgreSQL cannot store."""

import codecs
import math
import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from memoryops.platform.errors import InvalidRequest, PayloadTooLarge

MAX_NESTING = 100
MAX_LINES = 2000
NO_NUL = "must not contain a NUL character"

_TOO_DEEP = f"nests deeper than {MAX_NESTING} levels."

# Group 1 is what stays: an escaped backslash, or both halves of a character.
_ESCAPE = re.compile(
    rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u0000|\\u[dD][89a-fA-F][0-9a-fA-F]{2}|\x00"
)

Path = tuple[str | int, ...]


def parse_value(body: bytes, named: str, deepest: int = MAX_NESTING) -> object:
    try:
        value = from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise InvalidRequest(f"{named} {_TOO_DEEP}") from None
        raise InvalidRequest(f"{named} is not valid UTF-8 JSON: {error}.") from None
    if isinstance(value, dict) and _nesting(value) > deepest:
        raise InvalidRequest(f"{named} {_TOO_DEEP}")
    return value


def parse_object(body: bytes, named: str = "The body", deepest: int = MAX_NESTING) -> dict[str, Any]:
    if not isinstance(value := parse_value(body, named, deepest), dict):
        raise InvalidRequest(f"{named} must be a JSON object.")
    return value


def parse_line(line: bytes, number: int) -> dict[str, Any]:
    """An asset's line holds its memory's metadata one level further down."""
    return parse_object(line, f"Line {number}", MAX_NESTING + 1)


def parse_lines(body: bytes) -> list[dict[str, Any] | None]:
    """JSONL. A blank line is None, so that the others keep their numbers."""
    lines = list(map(bytes.strip, body.removeprefix(codecs.BOM_UTF8).splitlines()))
    if (count := len(lines) - lines.count(b"")) > MAX_LINES:
        raise PayloadTooLarge(f"The body has {count:,} lines, and the limit is {MAX_LINES:,}.")
    return [parse_line(line, number) if line else None for number, line in enumerate(lines, start=1)]


def without_nul(json: bytes) -> bytes:
    """JSON with U+FFFD for each NUL and each half of a character, which a sender's text may hold."""
    return _ESCAPE.sub(lambda found: found[1] or rb"\ufffd", json)


def unstorable(value: object, path: Path = ()) -> Iterator[tuple[Path, str]]:
    """Where a JSON value holds something that cannot be stored, and why."""
    if isinstance(value, str) and "\0" in value:
        yield path, NO_NUL
    elif isinstance(value, float) and not math.isfinite(value):
        yield path, "must be a finite number"
    elif isinstance(value, dict):
        for key, member in value.items():
            yield from unstorable(key, path)
            yield from unstorable(member, (*path, key))
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from unstorable(member, (*path, index))


def check_storable(value: object) -> None:
    for path, reason in unstorable(value):
        raise InvalidRequest(f"{dotted(path)}: {reason}")


def dotted(path: Path) -> str:
    return ".".join(str(step)[:80] for step in path)


def _nesting(value: dict[str, Any]) -> int:
    level: list[Any] = [value]
    depth = 0
    while level:
        depth += 1
        members = (container.values() if isinstance(container, dict) else container for container in level)
        level = [member for group in members for member in group if isinstance(member, (dict, list))]
    return depth
