"""Takes credentials out of text before it is stored. It knows them by their shape, so it cannot find all."""

import re
from typing import Any

REDACTED = "[REDACTED]"

_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}",
    r"xox[a-z]-[A-Za-z0-9-]{10,}|xapp-\d-[A-Za-z0-9-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{20,}",
    r"sk-(?:ant|proj|svcacct)-[\w-]{20,}|sk-[A-Za-z0-9]{20,}|hf_[A-Za-z0-9]{30,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}|whsec_[A-Za-z0-9+/=]{20,}|SG\.[\w-]{16,}\.[\w-]{16,}",
    r"npm_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,}|hvs\.[\w-]{20,}",
    r"lin_(?:api|oauth|wh)_[A-Za-z0-9]{20,}|ATATT[\w=-]{20,}|mops_[A-Za-z0-9]+_[A-Za-z0-9]{20,}",
    r"eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]*",
)
_SECRET_NAME = r"(?:password|passwd|passphrase|secret|token|(?:api|access|private|secret|signing)[_-]?key)"
# A value has a digit in it, which tells `password=hunter2` from "token: expired" and `secret = load()`.
_VALUE = r"""(?=[^\s"'&,;<>|]{0,200}[0-9])(?![0-9.]+(?![\w-]))[^\s"'`&,;<>|()\[\]{}$]{6,}(?![\w(\[])"""

# Each has a hint that is cheap to look for, since most texts hold no secret. Group 1 stays.
_RULES = [
    (re.compile(hint), re.compile(pattern))
    for hint, pattern in (
        (
            "private key",
            # To its end or, if it was cut off, as far as it looks like one.
            r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----BEGIN)[\s\S]){0,10000}?"
            r"-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|(?:(?:\s|\\n)*[A-Za-z0-9+/=]{16,})*)",
        ),
        ("@", r"(://[^\s:/@]{0,200}:)(?![$<{*])[^\s/|<>]{1,500}(?=@[\w\[])"),
        (r"hooks\.slack", r"(hooks\.slack\.com/(?:services|workflows|triggers)/)[\w/]+"),
        ("bearer|basic", rf"(\b[Bb]earer |(?i:authorization: basic ))(?:(?=\S{{16}}){_VALUE}|\S{{8,200}}=)"),
        ("sig", r"([?&](?:amp;)?(?i:sig|signature|x-amz-signature)=)[\w%+/=-]{16,}"),
        (
            "pass|secret|token|key",
            rf"""((?i:{_SECRET_NAME})\\?["']?[ \t]{{0,3}}[=:][ \t]{{0,3}}\\?["']?){_VALUE}""",
        ),
        (
            "password|passwd|secret",
            r"""((?i:password|passwd|secret)=["']?)[A-Za-z][^\s"'`&,;<>|(\[.]{5,}(?![\w(\[.])""",
        ),
        (
            "gh[pousr]_|_pat_|glpat|xox|xapp|akia|asia|aiza|ya29|sk-|hf_|k_|whsec|sg\\.|npm_|pypi-|hvs|lin_|atatt|mops_|eyj",
            rf"()(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})",
        ),
    )
]
_SECRET_FIELD = re.compile(rf"(?i:{_SECRET_NAME}|authorization)$")
_SHORTEST = 10


def redact(text: str) -> str:
    if len(text) < _SHORTEST:
        return text
    lowered = text.lower()
    for hint, pattern in _RULES:
        if hint.search(lowered):
            text = pattern.sub(rf"\1{REDACTED}", text)
    return text


def redact_json(value: Any) -> Any:
    """Every text in it, and the whole of a field with a name such as `password`."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [redact_json(member) for member in value]
    if isinstance(value, dict):
        return {
            redact(name): REDACTED if _is_secret(name, member) else redact_json(member)
            for name, member in value.items()
        }
    return value


def _is_secret(name: str, value: object) -> bool:
    return isinstance(value, str) and bool(value) and bool(_SECRET_FIELD.search(name[-20:]))
