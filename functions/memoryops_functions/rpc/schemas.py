"""JSON schemas in few tokens, since every tool's is in every prompt. Validation still uses the full ones."""

from typing import Any

from pydantic import BaseModel, Field

from memoryops_functions.rpc.protocol import Json

UNLISTED: Any = Field(None, json_schema_extra={"unlisted": True})
"""An optional field of a result that its schema need not name."""
OPAQUE: Any = Field(None, json_schema_extra={"opaque": True})
"""An optional object whose fields another tool's schema shows."""

_DEPTH = 2
_OF_INPUTS = ("type", "enum", "description", "default", "minimum", "maximum")
# No model needs telling that a count starts at 1, or a score at 0.
_OBVIOUS_MINIMUMS = (0, 1)


def input_schema(model: type[BaseModel]) -> Json:
    whole = model.model_json_schema()
    return _short(whole, whole, _OF_INPUTS, _DEPTH) | (
        {"required": whole["required"]} if "required" in whole else {}
    )


def output_schema(model: type[BaseModel], depth: int) -> Json:
    """Below the top, it names only the fields that are always there. A result leaves out its nulls."""
    whole = model.model_json_schema()
    return _short(whole, whole, ("type",), depth)


def _short(field: Json, whole: Json, kept: tuple[str, ...], depth: int) -> Json:
    kind = next(each for each in field.get("anyOf", [field]) if each != {"type": "null"})
    description = field.get("description") or kind.get("description")
    if "$ref" in kind:
        kind = whole["$defs"][kind["$ref"].rpartition("/")[2]]
    # Only a top-level argument keeps its description. A model's docstring is for those who read the code.
    described = kind | field | {"description": description if depth == _DEPTH - 1 else None}
    short = {name: described[name] for name in kept if described.get(name) not in (None, [], {})}
    if short.get("minimum") in _OBVIOUS_MINIMUMS:
        del short["minimum"]
    if "items" in kind:
        short["items"] = _short(kind["items"], whole, kept, depth)
        if kept is not _OF_INPUTS and short["items"] == {"type": "object"}:
            del short["items"]  # The result itself shows that much.
    if depth and kind.get("properties") and not field.get("opaque"):
        is_all = field is whole or kept is _OF_INPUTS
        short["properties"] = {
            name: _short(member, whole, kept, depth - 1)
            for name, member in kind["properties"].items()
            if (is_all or name in kind["required"]) and not member.get("unlisted")
        }
    return short
