"""The types of the fields that name a memory, by its id or by its ref."""

from collections.abc import Collection, Iterable
from typing import Annotated
from uuid import UUID

from pydantic import (
    AfterValidator,
    TypeAdapter,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

from memoryops.core.caller import Caller
from memoryops.core.fields import Id, Label
from memoryops.core.refs import REF, TakesRef
from memoryops.core.transaction import Transaction
from memoryops.domain.visibility import VISIBLE, Visibility, memory_by_id
from memoryops.platform.queries import Query

_FIND = Query(
    "find_refs",
    f"""SELECT m.id FROM unnest(%(endings)s::text[]) ending, memories_ending_in(ending) fitting,
            {memory_by_id("fitting")}
        WHERE {VISIBLE}""",
)
_FORMS = [
    {"type": "string", "format": "uuid"},
    {"type": "string", "pattern": f"^{REF.pattern}$", "description": "A memory's `ref`."},
]


def find(tx: Transaction, caller: Caller, refs: Collection[str]) -> Iterable[UUID]:
    """The memories that these fit, of those that the caller may see. Each use case judges their state."""
    visibility = Visibility(caller.reach, rejected=True, deleted=None)
    found = tx.send(_FIND, endings=[ref[1:].lower() for ref in refs], **visibility.values)
    tx.commit()  # In the same round trip.
    return found.column


def is_stand_in(memory_id: UUID) -> bool:
    """Whether it is what a ref that fitted no memory became. The ledger has it as the failure's target."""
    return memory_id.int < 16**9


def _as_id(value: object, as_uuid: ValidatorFunctionWrapHandler) -> object:
    if isinstance(value, str) and REF.fullmatch(value):
        # Until a memory is found for it, a ref is an id that nothing has, and fails as one does.
        return UUID(int=int(value[1:], 16))
    try:
        return as_uuid(value)
    except ValueError:
        raise ValueError("must be a memory's id (a UUID) or its ref (m and 9 hex digits)") from None


def _checked(value: str) -> str:
    _MEMORY_ID.validate_python(value)
    return value


MemoryId = Annotated[Id, WrapValidator(_as_id), TakesRef(find), WithJsonSchema({"anyOf": _FORMS})]
"""For a request. Its use case always gets an id."""
NameOrRef = Annotated[Label, TakesRef(find)]
"""For a request's field that takes other names besides a memory's id."""
IdOrRef = Annotated[str, AfterValidator(_checked)]
"""For a tool, which passes it on as it is."""

_MEMORY_ID = TypeAdapter[UUID](MemoryId)
