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
_UNIT = re.compile(
    r"(?<![a-z])(ms|[kmgt]i?b|(?:milli)?second|minute|hour|day|week|month|year|percent)s?\b|([<>≤≥%$€£])"
)
_NEGATION = re.compile(r"not?|never|none|nothing|nobody|neither|nor|cannot|without|\w+n['\u2019]t")
_IN_MID_SENTENCE = re.compile(r"(?<=[\w,] )[A-Z]\w*")
_ARTICLES = ("a", "an", "the")
_REVERSING_PREFIXES = ("un", "dis", "de", "in", "im", "non")
# An embedding puts opposites side by side.
_POLAR = re.compile(
    r"\b(?:on|off|up|down|before|after|above|below|over|under|more|less|fewer|most|least|min|max|minimum|maximum"
    r"|true|false|yes|always|only|all|some|first|last|old|new|left|right|read|write|public|private|internal|external"
    r"|(?:high|low|fast|slow|large|small|long|short)(?:er|est)?|required|optional"
    r"|(?:en|dis)abl|(?:in|de)creas|(?:in|ex)clud|(?:up|down)grad|allow|den[iy]|forbid|block|accept|approv|reject"
    r"|pass|fail|succe|open|clos|start|stop|add|remov|rais)(?:e|es|s|ed|ing|den|ss|eded)?\b"
)
_OUTCOME = re.compile(
    r"\b(enabl|disabl|increas|decreas|accept|approv|reject|pass|fail|succe|open|clos|start|stop)"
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
    names = _names_in(one.content, other.content)
    ours, theirs = (
        (_particulars(each.content), _deed(each), _landmarks(each.content, names)[0]) for each in (one, other)
    )
    return ours == theirs


def interchangeable(one: Memory, other: Memory) -> bool:
    """Enough to delete one of them: one may have more words than the other, but none in another's place."""
    # An event's text ends with its own address.
    ours, theirs = texts = [memory.content.removesuffix(memory.url or "") for memory in (one, other)]
    our_words, their_words = (set(_WORD.findall(text.casefold())) for text in texts)
    reversals = {prefix + word for word in our_words | their_words for prefix in _REVERSING_PREFIXES}
    names = _names_in(ours, theirs)
    return (
        (_particulars(ours), _deed(one)) == (_particulars(theirs), _deed(other))
        and reversals.isdisjoint(our_words ^ their_words)
        and _landmarks(ours, names) == _landmarks(theirs, names)
        and not _has_a_word_replaced(ours, theirs)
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
    ours, theirs = (set(_OUTCOME.findall(text.casefold())) for text in (one, other))
    return (
        _Statement.of(one).is_negated == _Statement.of(other).is_negated
        and not (ours - theirs and theirs - ours)
        and not contradict(one, other)
    )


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


def _has_a_word_replaced(one: str, other: str) -> bool:
    """No list can tell a synonym from another value. Two words that change places count too."""
    ours, theirs = (analyse(text).keys() for text in (one, other))
    first, second = (
        [word for word in _WORD.findall(text.casefold()) if word not in _ARTICLES] for text in (one, other)
    )
    moved = [pair for pair in zip(first, second, strict=False) if pair[0] != pair[1]]
    is_exchanged = any(pair[::-1] in moved for pair in moved[:20])
    return bool(ours - theirs and theirs - ours) or is_exchanged


def _names_in(*texts: str) -> set[str]:
    return {word.casefold() for text in texts for word in _IN_MID_SENTENCE.findall(text)} - STOP_WORDS


def _landmarks(text: str, names: set[str]) -> tuple[list[str], list[str], list[str]]:
    folded = text.casefold()
    words = _WORD.findall(folded)
    # The lists above are English, so a word in another script must be the same.
    foreign = [word for word in words if not word.isascii()]
    return [word for word in words if word in names], _POLAR.findall(folded), foreign


@lru_cache(maxsize=64)
def _particulars(text: str) -> tuple[list[str], list[str], set[str], int]:
    """What an embedding blurs and a reader must not miss: numbers, units, identifiers and negations."""
    words = _WORD.findall(text)
    identifiers = {word.casefold() for word in words if _IDENTIFIER.search(word)}
    negations = sum(1 for word in words if _NEGATION.fullmatch(word.casefold()))
    numbers = _NUMBER.findall(text.casefold())
    return numbers, _UNIT.findall(text.casefold()) if numbers else [], identifiers, negations


def _deed(memory: Memory) -> object:
    """Opening a pull request and merging it read almost alike, as do two people's approvals."""
    if memory.kind in ("fact", "entity"):
        return memory.content
    return (memory.metadata.get("event"), memory.actor) if memory.kind == "event" else None
