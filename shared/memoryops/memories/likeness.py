"""Whether two memories that are close in meaning also say the same."""

import re
from functools import lru_cache

from memoryops.memories.models import Memory
from memoryops.search.analyser import STOP_WORDS

_WORD = re.compile(r"\w+(?:[-./'\u2019]\w+)*")
_IDENTIFIER = re.compile(r"\d|_|\w[./]\w|[a-z][A-Z]|[A-Z]{2}|[a-z]-[a-z]")
_NUMBER = re.compile(
    r"-?\d+|\b(?:zero|once|twice|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[bm]illion)\b"
)
_NEGATION = re.compile(r"not?|never|none|nothing|nobody|neither|nor|cannot|without|\w+n['\u2019]t")
_ANYWHERE = re.compile(r"\b[A-Z]\w+")
_IN_MID_SENTENCE = re.compile(r"(?<=[\w,] )[A-Z]\w*")
_REVERSING_PREFIXES = ("un", "dis", "de", "in", "im", "non")
# An embedding puts opposites side by side.
_POLAR = re.compile(
    r"\b(?:on|off|up|down|before|after|above|below|over|under|more|less|fewer|most|least|min|max|minimum|maximum"
    r"|true|false|yes|always|only|all|some|first|last|old|new|left|right|read|write|public|private|internal|external"
    r"|(?:high|low|fast|slow|large|small|long|short)(?:er|est)?|required|optional"
    r"|(?:en|dis)abl|(?:in|de)creas|(?:in|ex)clud|(?:up|down)grad|allow|den[iy]|forbid|block|accept|approv|reject"
    r"|pass|fail|succe|open|clos|start|stop|add|remov|rais)(?:e|es|s|ed|ing|den|ss|eded)?\b"
)


def agree_in_particulars(one: Memory, other: Memory) -> bool:
    """Enough to show only one of them."""
    return _particulars(one.content) == _particulars(other.content) and _deed(one) == _deed(other)


def interchangeable(one: Memory, other: Memory) -> bool:
    """Enough to delete one of them: they also have the same names in the same order, and no opposites."""
    # An event's text ends with its own address.
    ours, theirs = texts = [memory.content.removesuffix(memory.url or "") for memory in (one, other)]
    our_words, their_words = (set(_WORD.findall(text.casefold())) for text in texts)
    reversals = {prefix + word for word in our_words | their_words for prefix in _REVERSING_PREFIXES}
    names = _capitalised(f"{ours}\n{theirs}", _IN_MID_SENTENCE)
    # A sentence's first word may be a name too. One that is merely added is not taken for one.
    is_swapped = _capitalised(ours, _ANYWHERE) - their_words and _capitalised(theirs, _ANYWHERE) - our_words
    return (
        (_particulars(ours), _deed(one)) == (_particulars(theirs), _deed(other))
        and reversals.isdisjoint(our_words ^ their_words)
        and _landmarks(ours, names) == _landmarks(theirs, names)
        and not is_swapped
    )


def _capitalised(text: str, pattern: re.Pattern[str]) -> set[str]:
    return {word.casefold() for word in pattern.findall(text)} - STOP_WORDS


def _landmarks(text: str, names: set[str]) -> tuple[list[str], list[str], list[str]]:
    folded = text.casefold()
    words = _WORD.findall(folded)
    # The lists above are English, so a word in another script must be the same.
    foreign = [word for word in words if not word.isascii()]
    return [word for word in words if word in names], _POLAR.findall(folded), foreign


@lru_cache(maxsize=64)
def _particulars(text: str) -> tuple[list[str], set[str], int]:
    """What an embedding blurs and a reader must not miss: numbers, identifiers, and negations."""
    words = _WORD.findall(text)
    identifiers = {word.casefold() for word in words if _IDENTIFIER.search(word)}
    negations = sum(1 for word in words if _NEGATION.fullmatch(word.casefold()))
    return _NUMBER.findall(text.casefold()), identifiers, negations


def _deed(memory: Memory) -> object:
    """Opening a pull request and merging it read almost alike, as do two people's approvals."""
    return (memory.metadata.get("event"), memory.actor) if memory.kind == "event" else None
