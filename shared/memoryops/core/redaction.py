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
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=_)pass|secret|token"
    r"|(?:api|access|account|private|secret|signing)[_.-]?key(?:_base)?)"
)
_QUOTE = r"""(?:\\?["'`])"""
_ASSIGNED = rf"(?i:{_SECRET_NAME})\*{{0,2}}{_QUOTE}?[ \t]{{0,3}}[=:]\*{{0,2}}[ \t]{{0,3}}"
# A variable, a link, a ticket, a number, or what is redacted already.
_NO_SECRET = r"(?![$<{*\[]|https?:|[A-Z]+-\d+\b|[0-9.]+(?![\w-]))"
# A bare value has a digit in it, which tells `password: hunter2` from "token: expired" and `secret = load()`.
_VALUE = rf"""{_NO_SECRET}(?=[^\s"'&,;<>|]{{0,200}}[0-9])[^\s"'`&,;<>|()\[\]{{}}]{{6,}}(?![\w(\[])"""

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
        (
            "@",
            r"(://[^\s:/\[]{0,200}:)(?!\d+[/?#]|\$[{A-Z]|[<{*])[^\s|<>]{1,200}?(?=@(?![^\s/|<>]{0,200}@)[\w\[])",
        ),
        ("@", r"(://)[A-Za-z0-9]{32,}(?=@)"),
        (r"hooks\.slack", r"(hooks\.slack\.com/(?:services|workflows|triggers)/)[\w/]+"),
        (
            "bearer|authorization",
            rf"(\b[Bb]earer |(?i:authorization: (?:basic|token) ))(?:(?=\S{{16}}){_VALUE}|\S{{8,200}}=)",
        ),
        ("sig", r"([?&](?:amp;)?(?i:sig|signature|x-amz-signature)=)[\w%+/=-]{16,}"),
        ("pass|secret|token|key", rf"({_ASSIGNED}{_QUOTE}?|--(?:password|token) ){_VALUE}"),
        # A password needs no digit where it is quoted, or in a setting.
        (
            "passw|secret",
            rf"((?i:password|passwd|secret){_QUOTE}? ?[=:] ?{_QUOTE})"
            rf"""{_NO_SECRET}[^\s"'`\\]{{4,}}(?={_QUOTE})""",
        ),
        ("passw|secret", r"""((?i:password|passwd|secret)=)[A-Za-z][^\s"'`&,;<>|(\[.]{5,}(?![\w(\[.])"""),
        ("curl", rf"(\s(?:-u|--user) {_QUOTE}?[\w.@-]{{1,100}}:)(?![$<{{\[])[^\s\"']+"),
        (
            r"gh[pousr]_|_pat_|glpat|xox|xapp|akia|asia|aiza|ya29|sk-|hf_|k_|whsec|sg\.|npm_|pypi-|hvs|lin_"
            r"|atatt|mops_|eyj",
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
