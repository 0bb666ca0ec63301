"""Tells the name of a secret from the secret itself: `secret: payments-db-v2` only says where to look.

A name is made of words, and a generated credential is not. One that a person chose may be, so the label in
front of it counts too. In doubt, it is a credential.
"""

import re

LONGEST_LABEL = 40
ARN = r"arn:aws[a-z-]{0,10}:[\w:/.*+@-]{1,300}"

_LONGEST_NAME = 200
_SEPARATORS = re.compile(r"[-_./#~]+")
# A word with a short number or none, a short number, a word such as k8s, or a date.
_PART = re.compile(
    r"(?:[A-Za-z][a-z]{0,19}|[A-Z]{2,20})\d{0,4}|\d{1,4}[a-z]{0,2}|(?i:[a-z]\d\d?[a-z])|20\d{6}"
)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z\d])")
# One part must be a word that can be said, or one of the trade's: "abcd-1234" is a code.
_SPOKEN = re.compile(r"(?=[a-z]{4})[a-z]*[a-z][aeiouy]", re.IGNORECASE)
_TECHNICAL = re.compile(r"v\d+|api|app|aws|db|dev|key|prod|ssl|staging|tls|credentials")
_VERSIONED = re.compile(r"[-_.]v\d+$")
_ROOT = re.compile(r"(?:~|\.{1,2})?/|[a-z][a-z\d]{1,9}:/{1,3}|(?:vault|ssm|env|file):|projects/\d+/")
_VARIABLE = re.compile(r"(?:[a-z]+\.){0,2}[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|(?:var|local|data|env|secrets)\.\w.*")
_VERSION = re.compile(r"v?\d{1,4}(?:\.\d{1,4}){1,3}(?:-[a-z]{1,10}\.?\d{0,3})?|\d{4}-\d\d-\d\d")
# Four long words or more, or short groups as in a licence key.
_PHRASE_OR_CODE = re.compile(r"(?:[a-z]{4,}\d?[-_.]){3,}[a-z]{4,}[-_.]?\d*|(?:[a-z\d]{4,5}-){3,}[a-z\d]{4,5}")
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}")

_PASSWORD = re.compile(r"pass(?:word|wd|phrase)?$|authorization$", re.IGNORECASE)
# These label things that are known by a name.
_NAMED = re.compile(
    r"(?:design|colou?r|theme|spacing|k8s|kube|kubernetes|tls|pull|existing)[ _.-]?(?:secret|token)$",
    re.IGNORECASE,
)
# Not the end of a setting such as JWT_SECRET, nor a parameter of a URL.
_ALONE = re.compile(r"(?<![\w.?&-])(?:(?:--)?[Ss]ecret|[Tt]oken)$")
# People often make these up from words.
_CHOSEN = re.compile(
    r"(?:client|shared|jwt|signing|webhook|session)[ _.-]?secret$|secret.?key", re.IGNORECASE
)
_KEY = re.compile(r"(?:api|access|account|private|signing)[_.-]?key$", re.IGNORECASE)


def is_name(label: str, value: str, *, in_a_sentence: bool = False) -> bool:
    """Whether what follows a label such as `secret` is a name, a path, a variable or a version."""
    label, value = label[-LONGEST_LABEL:], value.rstrip(".:!?*")
    if re.fullmatch(ARN, value):
        return True
    root = _ROOT.match(value)
    if root and _SEPARATORS.search(value, root.end()) and _words(value[root.end() :]):
        return True
    if _PASSWORD.search(label):
        return False
    if _VERSION.fullmatch(value):
        return True
    words = _words(value)
    is_technical = any(map(_TECHNICAL.fullmatch, words))
    if not (is_technical or any(map(_SPOKEN.match, words))):
        return False
    if _NAMED.search(label) or _VARIABLE.fullmatch(value) or "/" in value:
        return True
    if _CHOSEN.search(label) or (_PHRASE_OR_CODE.fullmatch(value) and not is_technical):
        return False
    is_slug = value.islower() and len(words) > 1
    takes_slugs = _ALONE.search(label) or (in_a_sentence and _KEY.search(label))
    return bool(_VERSIONED.search(value) or (is_slug and takes_slugs))


def _words(value: str) -> list[str]:
    """Its parts, or none unless each of them could be a word or a short number."""
    if len(value) > _LONGEST_NAME or _UNSPEAKABLE.search(value):
        return []
    parts = [part for piece in _SEPARATORS.split(value) for part in _HUMP.split(piece) if part]
    return parts if all(map(_PART.fullmatch, parts)) else []
