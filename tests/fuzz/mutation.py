"""Seeded damage to valid input, which gets further into a parser than input made from nothing."""

from copy import deepcopy

MOMENTS = ["0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "9999-12-31", "1970-01-01", "2026-03-04"]
NUMBERS = [0, -1, 1, 2**15, 2**31, 2**63, -(2**63) - 1, 10**30, 0.5, 1e308, 5e-324, 253402300799, 10**14]
# Its characters differ, so that PostgreSQL cannot compress it to fit an index.
LONG = "".join(chr(0x20000 + number * 7919 % 40_000) for number in range(1000))
TEXTS = [
    "",
    " ",
    "\n",
    "\0",
    "%s",
    "\\",
    "'",
    "-",
    "/",
    "²",
    "٣",
    "İ",
    "ﷺ" * 60,
    "9" * 5000,
    LONG[:250],
    LONG,
]
VALUES = [None, True, False, [], {}, [None], [[]], [{}], {"": None}, *NUMBERS, *TEXTS, *MOMENTS]


def mutated(value, random):
    """A copy of a JSON object or array, with a few members removed, replaced, repeated or swapped."""
    value = deepcopy(value)
    for _ in range(random.choice([1, 1, 2, 4])):
        if places := list(_places(value)):
            parent, key = random.choice(places)
            other, its_key = random.choice(places)
            match random.randrange(8), parent[key]:
                case 0, _:
                    del parent[key]
                case 1, _:
                    parent[key] = deepcopy(other[its_key])
                case 2, str(text):
                    parent[key] = spliced(text, TEXTS, random)
                case 2 | 3, list(items):
                    items += deepcopy(items)
                case 3 | 4, str(text):
                    parent[key] = random.choice(MOMENTS if text[:2] == "20" else TEXTS)
                case 3 | 4, int() | float():
                    parent[key] = random.choice(NUMBERS)
                case _:
                    parent[key] = deepcopy(random.choice(VALUES))
    return value


def spliced(text, pieces, random):
    """Text or bytes, with a few stretches cut out, repeated or replaced by one of `pieces`."""
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randint(0, len(text))
        end = start + random.choice([0, 1, 1, 2, 4, 20])
        middle = random.choice([text[:0], text[start:end] * 2, *random.choices(pieces, k=3)])
        text = text[:start] + middle + text[end:]
    return text


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])
