"""Whether a later statement corrects an earlier one. A change must be announced, and be of the same thing."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from memoryops.memories.changes import Change, changes_in, sentences
from memoryops.memories.likeness import contradict
from memoryops.search.analyser import analyse

RELATED = 0.3
"""Below this cosine, two texts are not compared."""
_CLOSE = 0.5
_ALIKE = 0.7

_WORD = re.compile(r"[\w/$.-]*\w(?:'s)?")
# They say nothing of which thing is meant.
_LIGHT = frozenset(
    analyse(
        """use using used all every any each just now new old not no longer more again back over up down out off
        already finally officially fully completely entirely recently currently today yesterday tonight last
        next ago week weekend month year sprint quarter morning afternoon please must need get got go goes went
        put run team everyone everything here one only both some after before decided since while
        """
    )
)
_NUMBER = r"(?:\d+(?:[.,]\d+)*|one|two|three|four|five|six|seven|eight|nine|ten|twelve)"
_MONTH = r"(?:jan|febr)uary|march|april|(?-i:May)|june|july|august|(?:septem|octo|novem|decem)ber"
# By its sort, a value that can only take the place of one of the same sort.
_VALUE = re.compile(
    rf"""(?ix)(?<![\w.])(?:
    (?P<money>[$€£]\d[\d.,]*k?|{_NUMBER}\ (?:dollars|euros|pounds))
    |(?P<clock>\d\d?(?::\d\d)?\ ?[ap]m|\d\d?:\d\d|noon|midnight)
    |(?P<date>\d{{4}}-\d\d-\d\d|(?:\d\d?\w*\ (?:of\ )?)?(?:{_MONTH})(?:\ \d\d?(?:st|nd|rd|th)?)?|q[1-4])
    |(?P<day>(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?(?!')
    |(?P<span>{_NUMBER}[ -]?(?:ms|s|h|(?:sec|second|min|minute|hour|day|week|month|year)s?)
        |hourly|daily|nightly|weekly|monthly|quarterly)
    |(?P<size>{_NUMBER}\ ?[kmgt]i?b)
    |(?P<share>{_NUMBER}\ ?(?:%|percent))
    |(?P<number>v?{_NUMBER}k?))(?!\w)"""
)
_QUALIFIER = re.compile(r"(?i) (?:for|in|on|from|at|when|during) ")
_DENIAL = re.compile(r"(?i)\b(?:not|never|no)\b ([^,;.]+)")


def corrects(new: str, old: str, cosine: float | None) -> bool:
    """`cosine` is of the two texts. It is None until both are embedded, and then only their words count."""
    closeness = RELATED if cosine is None else cosine
    if any(_applies(change, new, old, closeness) for change in changes_in(new)):
        return True
    return (cosine is None or cosine >= _ALIKE) and _may_contradict(new, old) and contradict(new, old)


def _may_contradict(new: str, old: str) -> bool:
    """Far quicker than finding out."""
    ours, theirs = set(new.lower().split()), set(old.lower().split())
    return 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _applies(change: Change, new: str, old: str, cosine: float) -> bool:
    held = _held(old)
    subject, after = _terms(change.subject), _terms(change.after)
    if _names_another(change.subject, old):
        return False
    if _terms(change.before) or _values(change.before):
        return _ends(change, new, old, cosine)
    if not (after - held or _has_other_value(change.after, old)):
        return False
    if not subject:
        # "We moved to pnpm" says nothing of what moved, so only the meaning can tell.
        return cosine >= (_CLOSE if change.is_move else _ALIKE) and _is_alternative(change, new, old, cosine)
    # The same sort of value makes up for a subject that is worded differently.
    if not (subject <= held or _shares_subject(subject, held, change, old, cosine)):
        return False
    return _is_alternative(change, new, old, cosine)


def _shares_subject(
    subject: frozenset[str], held: frozenset[str], change: Change, old: str, cosine: float
) -> bool:
    if _has_other_value(change.after, old):
        return bool(subject & held) and cosine >= _CLOSE
    return len(subject & held) * 2 > len(subject) and cosine >= _CLOSE


def _ends(change: Change, new: str, old: str, cosine: float) -> bool:
    """Whether what has ended is what the old text says."""
    held, subject = _held(old), _terms(change.subject)
    thing, *where = _QUALIFIER.split(change.before, maxsplit=1)
    if not _terms(thing):
        thing, where = change.before, []
    ended, place = _terms(thing), _terms("".join(where))
    if _names_another(change.before, old):
        return False
    is_named = ended <= held or (len(ended & held) * 3 >= len(ended) * 2 and cosine >= _CLOSE)
    if not is_named:
        return False
    # It may have ended only for something that the old text is not about.
    about, limits = held - ended, subject | place
    return not (about and limits) or bool(limits & held) or bool(about & _terms(new))


def _is_alternative(change: Change, new: str, old: str, cosine: float) -> bool:
    """Whether the new value answers the question that the old one did."""
    if _has_other_value(change.after, old):
        return True
    if not _held(old) - _terms(new):
        return False
    if _values(_QUALIFIER.split(change.after)[0]):
        return False
    if _names(change.after) - _terms(old) and _names(old) - _terms(new):
        return change.is_move or cosine >= _CLOSE
    has_same_verb = bool((_terms(change.after) - _terms(change.subject)) & _held(old))
    return cosine >= (_CLOSE if change.is_move or has_same_verb else _ALIKE)


def _has_other_value(phrase: str, old: str) -> bool:
    ours, theirs = _values(phrase), _values(old)
    return any(sort in theirs and values - theirs[sort] for sort, values in ours.items())


def _names_another(phrase: str, old: str) -> bool:
    """Whether the two tell the same noun apart: "the read timeout" and "the connect timeout"."""
    ours, theirs = _terms(phrase), _terms(old)
    for first, second in _compounds(phrase):
        for old_first, old_second in _compounds(old):
            if second == old_second and not first <= theirs and not old_first <= ours:
                return True
            is_label = second != old_second and all(map(str.isdigit, second | old_second))
            if first == old_first and is_label:
                return True
    return False


@lru_cache(maxsize=1024)
def _compounds(text: str) -> list[tuple[frozenset[str], frozenset[str]]]:
    return [pair for pair in pairwise(map(_terms, _WORD.findall(text))) if all(pair)]


@lru_cache(maxsize=1024)
def _held(text: str) -> frozenset[str]:
    """Its terms, without those of what it denies or says has ended."""
    denied = [found for each in sentences(text) for found in _DENIAL.findall(each)]
    changes = changes_in(text)
    gone = _terms(" ".join([*denied, *(each.before for each in changes)]))
    return _terms(text) - gone | _terms(" ".join(each.after for each in changes if each.before))


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    # A text of nothing but common words would be given those as its terms.
    return frozenset(analyse(f"{text} use")) - _LIGHT


@lru_cache(maxsize=1024)
def _values(text: str) -> dict[str, set[str]]:
    values = defaultdict(set)
    for found in _VALUE.finditer(text):
        values[found.lastgroup or ""].add(found[0].lower().removesuffix("s"))
    return dict(values)


def _names(text: str) -> frozenset[str]:
    """The terms of its proper names and identifiers."""
    words = _WORD.findall(_VALUE.sub(" ", text))
    return _terms(" ".join(word for word in words if not (word.isalpha() and word.islower())))
