"""An archive may be older than an erasure that was made here. Its quotes of the erased words stay out too."""

from collections.abc import Sequence
from typing import Any

from memoryops.core.transaction import Transaction
from memoryops.documents import erased_sections
from memoryops.documents.sections import Markdown
from memoryops.ingest import forgetting
from memoryops.memories.scrubbing import with_swaps
from memoryops.portability.document_lines import DocumentVersion
from memoryops.portability.knowledge_lines import Claim
from memoryops.portability.line import Line
from memoryops.portability.memory_lines import MemoryLine, Version

_TEXTS = ("content", "summary", "excerpt")


def without_erased_text(tx: Transaction, lines: Sequence[Line]) -> list[Line]:
    """Marks that came with an archive do not count: its lines were exported after that erasure."""
    if not (lines and tx.first("SELECT id FROM erasures WHERE workspace_id = %(workspace_id)s LIMIT 1")):
        return list(lines)
    return [_cut(tx, line) for line in lines if not _has_erased_section(tx, line)]


def _has_erased_section(tx: Transaction, line: Line) -> bool:
    if isinstance(line, MemoryLine) and line.kind == "chunk":
        return erased_sections.is_erased(tx, str(line.metadata.get("heading") or ""), line.content)
    if isinstance(line, DocumentVersion):
        chunks = Markdown(line.content).chunks
        return any(
            erased_sections.is_erased(tx, "".join(each.headings[-1:]), f"\n\n{each.text}") for each in chunks
        )
    return False


def _cut(tx: Transaction, line: Line) -> Line:
    if not isinstance(line, MemoryLine | Version | Claim):
        return line
    texts = {name: text for name in _TEXTS if (text := getattr(line, name, None))}
    metadata = line.metadata if isinstance(line, MemoryLine) else {}
    quoted = {
        name: text for name in ("evidence_excerpt", "title") if isinstance(text := metadata.get(name), str)
    }
    cuts = forgetting.cuts_for(tx, [*texts.values(), *quoted.values()])
    if not cuts:
        return line
    changes: dict[str, Any] = {name: with_swaps(text, cuts) for name, text in texts.items()}
    if quoted:
        changes["metadata"] = metadata | {name: with_swaps(text, cuts) for name, text in quoted.items()}
    return line.model_copy(update=changes)
