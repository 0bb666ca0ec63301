"""Whether two memories that are close in meaning say the same, or the opposite."""

import re
from functools import lru_cache
from typing import NamedTuple

from memoryops.memories.models import Memory
from memoryops.search.analyser import STOP_WORDS, analyse

_WORD = re.compile(r"\w+(?:[-./'\u2019]\w+)*")
_IDENTIFIER = re.compile(r"\d|_|\w[./]\w|[a-z][A-Z]|[A-Z]{2}|[a-z]-[a-z]")
_NUMBER_WORD = (
    r"\b(?:zero|once|twice|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[bm]illion)\b"
)
_NUMBER = re.compile(rf"-?\d+|{_NUMBER_WORD}")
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
_LONGEST_STATEMENT = 400
# A number that is said of something, and not one that names it, as in "shard 3".
_VALUE = re.compile(
    r"(?i)(?:\b(?:is|are|was|be|to|at|of|now|after|every|for"
    r"|has|have|holds?|allows?|takes?|needs?|uses?) |[=:] ?)"
    rf"[$€£]?(\d+(?:[.,:]\d+)*(?![-/\d])|{_NUMBER_WORD})"
)
_OPPOSITES = [
    pair.split("/")
    for pair in """on/off true/false enabled/disabled before/after allowed/forbidden allowed/denied
    safe/unsafe required/optional public/private supported/unsupported open/closed up/down""".split()  # noqa: SIM905
]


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


def contradict(one: str, other: str) -> bool:
    """Whether two short statements are the same but for a value, a negation or an opposite."""
    if max(len(one), len(other)) > _LONGEST_STATEMENT:
        return False
    ours, theirs = _Statement.of(one), _Statement.of(other)
    # One may say a little more, but a word in place of another makes it about something else.
    shorter, longer = sorted((ours.terms, theirs.terms), key=len)
    is_same_subject = (
        shorter <= longer and len(longer - shorter) <= len(shorter) // 2 and ours.labels == theirs.labels
    )
    differences = [
        bool(ours.values and theirs.values) and ours.values.isdisjoint(theirs.values),
        ours.is_negated != theirs.is_negated,
        any(
            {a, b} == set(pair)
            for pair in _OPPOSITES
            for a in ours.poles - theirs.poles
            for b in theirs.poles - ours.poles
        ),
    ]
    # Two differences may cancel out: "not enabled" and "disabled".
    return bool(shorter) and is_same_subject and sum(differences) == 1


def agree_in_sense(one: str, other: str) -> bool:
    return _Statement.of(one).is_negated == _Statement.of(other).is_negated and not contradict(one, other)


class _Statement(NamedTuple):
    terms: set[str]
    labels: set[str]
    """The numbers and identifiers that say which thing is meant."""
    values: set[str]
    poles: set[str]
    is_negated: bool

    @classmethod
    def of(cls, text: str) -> "_Statement":
        rest = _VALUE.sub(" ", text)
        words = _WORD.findall(rest)
        plain = [word.casefold() for word in words if not _NEGATION.fullmatch(word.casefold())]
        poles = {word for word in plain if any(word in pair for pair in _OPPOSITES)}
        return cls(
            terms=set(analyse(" ".join(word for word in plain if word not in {*poles, "now", "still"}))),
            labels={word.casefold() for word in words if _IDENTIFIER.search(word)},
            values=set(_VALUE.findall(text.casefold())),
            poles=poles,
            is_negated=(len(words) - len(plain)) % 2 == 1,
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
    if memory.kind in ("fact", "entity"):
        return memory.content
    return (memory.metadata.get("event"), memory.actor) if memory.kind == "event" else None
