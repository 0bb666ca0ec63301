"""A surface is a promise for each of its places, such as `POST /v1/memory body tags`. This says which
changes break one. A place lies inside the one that is named by all its words but the last."""

import json
from itertools import takewhile
from pathlib import Path

RELEASED = Path(__file__).with_name("released")


def _covers(wide, narrow):
    return "any" in wide or all(each in wide or (each == "integer" and "number" in wide) for each in narrow)


def _limit(is_as_loose):
    """It may be lifted, but not newly set."""
    return lambda old, new: new is None or (old is not None and is_as_loose(old, new))


def _kept(old, new):
    return old is None or new == old


LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# Whether each term of a promise still holds. One that is absent is None, and any other must be `_kept`.
_HOLDS = {
    # What a caller sends.
    "accepts": lambda old, new: _covers(new, old),
    "required": lambda old, new: old or not new,
    "default": lambda old, new: new == old,
    "one_of": _limit(lambda old, new: all(each in new for each in old)),
    "positional": lambda old, new: (new or [])[: len(old or [])] == (old or []),
    **dict.fromkeys(("format", "pattern"), _limit(lambda old, new: new == old)),
    **dict.fromkeys(LOWER_BOUNDS, _limit(lambda old, new: new <= old)),
    **dict.fromkeys(UPPER_BOUNDS, _limit(lambda old, new: new >= old)),
    # What it gets.
    "gives": _covers,
    "has": lambda old, new: all(each in (new or []) for each in old or []),
    "values": lambda old, new: not (old and new) or all(each in new for each in old),
}


def broken(released, present):
    breaks = [f"{place}: is gone" for place in released.keys() - present.keys()]
    for place, new in present.items():
        if (old := released.get(place)) is not None:
            breaks += [
                f"{place}: {term} was {json.dumps(old.get(term))} and is {json.dumps(new.get(term))}"
                for term in old | new
                if not _HOLDS.get(term, _kept)(old.get(term), new.get(term))
            ]
        elif new.get("required") and place.rpartition(" ")[0] in released:
            breaks.append(f"{place}: is new and required")
    return sorted(breaks)


def render(surface):
    """A line for each place. One whose inside is that of an earlier place only names that."""
    lines, first_with, folded = [], {}, None
    places = sorted(surface)
    for at, place in enumerate(places):
        if folded and place.startswith(folded):
            continue
        promise, prefix = surface[place], f"{place} "
        inner = takewhile(lambda each, prefix=prefix: each.startswith(prefix), places[at + 1 :])
        inside = [(each.removeprefix(prefix), surface[each]) for each in inner]
        if len(inside) > 1 and (first := first_with.setdefault(json.dumps(inside), place)) != place:
            promise, folded = promise | {"inside_as": first}, prefix
        lines.append(f"{place} = {json.dumps(promise, separators=(',', ':'))}\n")
    return "".join(lines)


def parse(text):
    surface = {}
    for place, _, promise in (line.partition(" = ") for line in text.splitlines()):
        surface[place] = json.loads(promise)
        if first := surface[place].pop("inside_as", None):
            inner = [each for each in surface if each.startswith(f"{first} ")]
            surface |= {place + each.removeprefix(first): surface[each] for each in inner}
    return surface
