"""Whether two statements that are close in meaning contradict each other."""

import re
from typing import NamedTuple

from memoryops.search.analyser import analyse

_WORD = re.compile(r"\w+(?:[-./'\u2019]\w+)*")
_IDENTIFIER = re.compile(r"\d|_|\w[./]\w|[a-z][A-Z]|[A-Z]{2}|[a-z]-[a-z]")
_NUMBER_WORD = (
    r"\b(?:zero|once|twice|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[bm]illion)\b"
)
_NEGATION = re.compile(r"not?|never|none|nothing|nobody|neither|nor|cannot|without|\w+n['\u2019]t")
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

_NAME = r"(?P<filler>(?-i:[A-Z][\w.+#-]*(?: [A-Z][\w.+#-]*)?|\S*[\d/_#-]\S*))"
# Sentences about a role that one thing fills at a time, unlike what somebody likes or a product supports.
_ROLES = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?:.+ )?uses? (?P<filler>\S+(?: (?-i:[A-Z])\S+)?) (?:for|as) .+",
        r".+ (?:is|are) (?:hosted|stored|kept|owned|led|managed|written|sent|reported|backed"
        r"|served|tracked|based"
        rf"|due|scheduled) (?:on|in|by|to|at|for|through|with) {_NAME}",
        rf".+ (?:runs? on|lives? in|works? (?:at|for)|reports? to|defaults? to) {_NAME}",
        rf"(?:the|our|my|\w+'s) .+ is (?:(?:on|in|at) )?{_NAME}",
        rf"{_NAME} (?:owns|leads|is (?:the|our|my)) .+",
    )
]


def fill_one_role(one: str, other: str) -> bool:
    """Whether two statements are the same but for who or what has a role."""
    ours, theirs = one.strip().rstrip("."), other.strip().rstrip(".")
    if max(len(one), len(other)) > _LONGEST_STATEMENT or ours.casefold() == theirs.casefold():
        return False
    return any((frame := _frame(role, ours)) and frame == _frame(role, theirs) for role in _ROLES)


def _frame(role: re.Pattern[str], text: str) -> tuple[str, str] | None:
    found = role.fullmatch(text)
    return (
        (text[: found.start("filler")].casefold(), text[found.end("filler") :].casefold()) if found else None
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
