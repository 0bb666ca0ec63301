"""Every type of line, in the order in which they go out and must come in."""

from typing import Any

from memoryops.core.schema import validate
from memoryops.core.strict_json import check_storable
from memoryops.memories.notes import Note
from memoryops.platform.errors import InvalidRequest
from memoryops.portability import document_lines, knowledge_lines, memory_lines, source_lines
from memoryops.portability.line import Line

TYPES: dict[str, type[Line]] = {
    "erasure_mark": memory_lines.ErasureMark,
    "namespace": memory_lines.NamespaceLine,
    "memory": memory_lines.MemoryLine,
    "succession": memory_lines.Succession,
    "version": memory_lines.Version,
    "link": memory_lines.Link,
    "review": memory_lines.Review,
    "asset": memory_lines.Asset,
    "anchor": memory_lines.Anchor,
    "source_record": source_lines.SourceRecord,
    "record_name": source_lines.RecordName,
    "deleted_record": source_lines.DeletedRecord,
    "deleted_thread": source_lines.DeletedThread,
    "tombstone": source_lines.Tombstone,
    "reaction": source_lines.Reaction,
    "listing": source_lines.Listing,
    "document": document_lines.Document,
    "document_version": document_lines.DocumentVersion,
    "document_removal": document_lines.DocumentRemoval,
    "artifact": document_lines.Artifact,
    "chunk": document_lines.Chunk,
    "fact": knowledge_lines.Fact,
    "claim": knowledge_lines.Claim,
    "fact_span": knowledge_lines.FactSpan,
    "entity_name": knowledge_lines.EntityName,
}


def read_line(given: dict[str, Any], number: int) -> Line | Note:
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
