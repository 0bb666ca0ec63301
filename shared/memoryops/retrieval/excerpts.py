"""The part of a text that best matches a query."""

import re
from collections.abc import Mapping

from memoryops.search.analyser import analyse

EXCERPT_CHARACTERS = 300

_ELLIPSIS = "…"
# Up to a line's or a sentence's end; failing that, up to a space.
_PIECE = re.compile(r".{1,120}?(?:\n|[.!?] |。|\Z)|.{1,120}\s|.{1,120}", re.DOTALL)


def best_offset(text: str, weights: Mapping[str, float]) -> int:
    """Where the piece with the most weight of query terms starts."""
    if not weights:
        return 0
    pieces = _PIECE.finditer(text)
    return max(pieces, key=lambda piece: sum(weights.get(term, 0) for term in analyse(piece[0]))).start()


def window(text: str, offset: int, length: int) -> str:
    """At most `length` characters around an offset, cut between words, with each cut marked."""
    if len(text) <= length:
        return text
    start = max(0, min(offset - length // 6, len(text) - length))
    end = start + length
    if start > 0:
        start = text.find(" ", start, offset) + 1 or start
    if end < len(text):
        end = max(text.rfind(" ", end - length // 6, end), 0) or end
    return f"{_ELLIPSIS * (start > 0)}{text[start:end].strip()}{_ELLIPSIS * (end < len(text))}"


def excerpt(text: str, weights: Mapping[str, float]) -> str:
    if len(text) <= EXCERPT_CHARACTERS:
        return text
    return window(text, best_offset(text, weights), EXCERPT_CHARACTERS)
