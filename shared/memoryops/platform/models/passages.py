"""Splits long text into passages that a model can read whole."""

import re
from collections.abc import Iterator

from memoryops.platform.models.tokens import TokenCounter

_AFTER_SENTENCE = re.compile(r"(?<=\n)|(?<=[.!?] )|(?<=。)")


def split_passages(text: str, count_tokens: TokenCounter, limit: int) -> list[str]:
    """Passages of at most `limit` tokens, cut between sentences where possible, that join back to `text`."""
    if count_tokens(text) <= limit:
        return [text]
    passages, used = [""], 0
    for sentence in _AFTER_SENTENCE.split(text):
        tokens = count_tokens(sentence)
        if passages[-1] and used + tokens > limit:
            passages.append("")
            used = 0
        passages[-1] += sentence
        used += tokens
    return [part for passage in passages if passage for part in _halve(passage, count_tokens, limit)]


def _halve(text: str, count_tokens: TokenCounter, limit: int) -> Iterator[str]:
    if len(text) == 1 or count_tokens(text) <= limit:
        yield text
        return
    middle = len(text) // 2
    space = text.rfind(" ", middle // 2, middle)
    cut = space + 1 if space >= 0 else middle
    yield from _halve(text[:cut], count_tokens, limit)
    yield from _halve(text[cut:], count_tokens, limit)
