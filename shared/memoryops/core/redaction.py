"""Takes credentials out of text before it is stored. It knows them by their shape, so it cannot find all."""

import re
from typing import Any

from memoryops.core.secret_names import ARN, LONGEST_LABEL, is_name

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
_ASSIGNED = rf"(?P<label>(?i:{_SECRET_NAME}))\*{{0,2}}{_QUOTE}?[ \t]{{0,3}}[=:]\*{{0,2}}[ \t]{{0,3}}"
_PASSWORD = r"(?P<label>(?i:pass(?:word|wd|phrase)))"
_CHOSEN = r"(?P<label>(?i:pass(?:word|wd|phrase)|secret))"
# A variable, a link, a ticket, a number, or what is redacted already.
_NO_SECRET = r"(?![$<{*\[]|https?:|[A-Z]+-\d+\b|[0-9.]+(?![\w-]))"
# A bare value has a digit in it, which tells `password: hunter2` from "token: expired" and `secret = load()`.
_VALUE = rf"""{_NO_SECRET}(?=[^\s"'&,;<>|]{{0,200}}[0-9])[^\s"'`&,;<>|()\[\]{{}}]{{6,}}(?![\w(\[])"""

# Each has a hint that is cheap to look for, since most texts hold no secret. Group 1 stays.
# After a `label`, the rest stays too if it is only a name. An ARN stays whole, though it may hold "secret:".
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
        ("pass|secret|token|key", rf"({_ASSIGNED}{_QUOTE}?){_VALUE}|(?P<arn>{ARN})"),
        ("--pass|--token", rf"(--(?P<label>password|token) ){_VALUE}"),
        # A password needs no digit where it is quoted, or in a setting.
        (
            "pass|secret",
            rf"""({_CHOSEN}{_QUOTE}? ?[=:] ?{_QUOTE}){_NO_SECRET}[^\s"'`\\]{{4,}}(?={_QUOTE})""",
        ),
        ("pass|secret", rf"""({_CHOSEN}=)[A-Za-z][^\s"'`&,;<>|(\[.]{{5,}}(?![\w(\[.])"""),
        # Nor does a passphrase: three words or more, joined by hyphens or in quotes.
        (
            "pass",
            rf"({_PASSWORD}\*{{0,2}} ?[=:]\*{{0,2}} ?)"
            r"[A-Za-z]{2,20}(?:-[A-Za-z]{2,20}){2,20}(?![\w(\[-])",
        ),
        (
            "pass",
            rf"({_PASSWORD}{_QUOTE}? ?[=:] ?{_QUOTE})\w{{1,20}}(?: \w{{1,20}}){{2,20}}(?={_QUOTE})",
        ),
        ("curl", rf"(\s(?:-u|--user) {_QUOTE}?[\w.@-]{{1,100}}:)(?![$<{{\[])[^\s\"']+"),
        (
            r"gh[pousr]_|_pat_|glpat|xox|xapp|akia|asia|aiza|ya29|sk-|hf_|k_|whsec|sg\.|npm_|pypi-|hvs|lin_"
            r"|atatt|mops_|eyj",
            rf"()(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})",
        ),
    )
]
_SECRET_FIELD = re.compile(rf"(?i:{_SECRET_NAME}|authorization)$")
_NEXT_WORD = re.compile(r"[`*]{0,2},? [a-z]")
_SHORTEST = 10


def redact(text: str) -> str:
    if len(text) < _SHORTEST:
        return text
    lowered = text.lower()
    for hint, pattern in _RULES:
        if hint.search(lowered):
            text = pattern.sub(_replacement, text)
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


def _replacement(found: re.Match[str]) -> str:
    groups = found.groupdict()
    if groups.get("arn") or (groups.get("label") and _only_names_it(found)):
        return found[0]
    return found[1] + REDACTED


def _only_names_it(found: re.Match[str]) -> bool:
    text, label_end = found.string, found.end("label")
    return is_name(
        text[max(0, label_end - LONGEST_LABEL) : label_end],
        text[found.end(1) : found.end()],
        in_a_sentence=":" in found[1] and bool(_NEXT_WORD.match(text, found.end())),
    )


def _is_secret(name: str, value: object) -> bool:
    if not (isinstance(value, str) and value and _SECRET_FIELD.search(name[-20:])):
        return False
    # Senders such as Slack put their own credential in `token`.
    return name == "token" or not is_name(name, value)
