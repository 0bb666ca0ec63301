"""Base classes of what goes in and out, and the wording of a refusal."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler, ValidationError, model_validator
from pydantic_core import CoreSchema

from memoryops.core.fields import Id
from memoryops.core.strict_json import dotted
from memoryops.ledger.entries import Subject
from memoryops.platform.errors import InvalidRequest, MemoryOpsError

_PROBLEMS_SHOWN = 5
_MOST_FIELDS = 100
_WORDING = {"extra_forbidden": "unknown field", "missing": "required", "model_type": "must be an object"}


class Input(BaseModel):
    """Unknown fields, wrong types and values out of range are refused: never dropped or coerced."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False, defer_build=True)

    # Both of these keep a body with a million faults from filling the memory with a report of each.
    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: object) -> object:
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"has {len(given):,} fields, and most are unknown")
        return given

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler, /) -> CoreSchema:
        _stop_lists_at_first_fault(schema := handler(source))
        return schema


def _stop_lists_at_first_fault(schema: Any) -> None:
    if schema["type"] == "list":
        schema["fail_fast"] = True
    inner = (schema.get("schema"), schema.get("items_schema"), *schema.get("fields", {}).values())
    for each in filter(None, inner):
        _stop_lists_at_first_fault(each)


class Request(Input):
    workspace_id: Id | None = Field(None, description="Accepted only if it is the key's own workspace.")

    def as_subject(self) -> Subject:
        """For the ledger, if the operation fails."""
        return Subject()


class Reply(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)


class ErrorDetail(Reply):
    code: str
    message: str
    request_id: str

    @classmethod
    def of(cls, error: MemoryOpsError, request_id: str) -> "ErrorDetail":
        return cls(code=error.code, message=str(error), request_id=request_id)


InputT = TypeVar("InputT", bound=Input)


def validate(model: type[InputT], values: object, *, from_text: bool = False) -> InputT:
    """`from_text` is for a query string, where numbers and booleans arrive as text."""
    try:
        return model.model_validate(values, strict=False if from_text else None)
    except ValidationError as error:
        problems = error.errors(include_input=False, include_url=False)[:_PROBLEMS_SHOWN]
        raise InvalidRequest("; ".join(map(_describe, problems))) from None


def check_expiry(expires_at: datetime | None, now: datetime) -> None:
    """Not a validator, since those have no clock."""
    if expires_at is not None and expires_at <= now:
        raise InvalidRequest("expires_at: must be in the future")


def _describe(problem: Mapping[str, Any]) -> str:
    reason = _WORDING.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{dotted(problem['loc'])}: {reason}" if problem["loc"] else reason
