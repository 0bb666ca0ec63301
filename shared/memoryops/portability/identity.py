"""An imported record keeps its id, unless another workspace of this installation has it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from pydantic_core import from_json, to_json

from memoryops.core.lines import ExportLine
from memoryops.core.transaction import Transaction
from memoryops.domain.kinds import KINDS
from memoryops.memories.lines import MemoryLine
from memoryops.platform.session import id_array

_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Where the metadata of our own records names other records.
_REFERENCES = ("merged_from", "same_person")


def with_free_ids(tx: Transaction, lines: Sequence[ExportLine]) -> list[ExportLine]:
    """A stand-in depends on the id and the workspace alone, so every page and every retry agrees on it."""
    stand_ins = {each: _stand_in(tx.workspace_id, each) for line in lines for each in _ids_in(line)}
    is_ours = owners(tx, [*stand_ins, *stand_ins.values()])
    changes = {
        own: other
        for own, other in stand_ins.items()
        if not is_ours.get(own) and (own in is_ours or is_ours.get(other))
    }
    return [_changed(line, changes) for line in lines] if changes else list(lines)


def owners(tx: Transaction, ids: Iterable[UUID]) -> dict[UUID, bool]:
    """Of those that are in use, whether here."""
    return dict(tx.tuples("SELECT * FROM ids_in_use(%(ids)s::uuid[])", ids=id_array(ids)))


def _stand_in(workspace_id: UUID, own: UUID) -> UUID:
    """Only the random end differs, so records keep their order, and erasure still knows them."""
    return UUID(int=own.int ^ int.from_bytes(hashlib.sha256(workspace_id.bytes).digest()[:4]))


def _ids_in(line: ExportLine) -> Iterator[UUID]:
    for _, value in line:
        yield from (
            each for each in (value if isinstance(value, list) else [value]) if isinstance(each, UUID)
        )
    yield from map(UUID, _ID.findall(_references(line)))


def _references(line: ExportLine) -> str:
    if not isinstance(line, MemoryLine) or KINDS[line.kind].has_foreign_metadata:
        return "{}"
    return to_json({name: line.metadata[name] for name in _REFERENCES if name in line.metadata}).decode()


def _changed(line: ExportLine, changes: dict[UUID, UUID]) -> ExportLine:
    def swapped(value: Any) -> Any:
        if isinstance(value, list):
            return [swapped(each) for each in value]
        return changes.get(value, value) if isinstance(value, UUID) else value

    fields = {name: swapped(value) for name, value in line}
    if references := from_json(_ID.sub(lambda found: str(swapped(UUID(found[0]))), _references(line))):
        fields["metadata"] = fields["metadata"] | references
    return line.model_copy(update=fields)
