"""Jira's two formats: wiki markup, and the Atlassian Document Format."""

import re
from collections.abc import Callable

from memoryops.sources.payload import Payload
from memoryops.sources.text import around_code, link, tidy, without_emphasis

_CODE = re.compile(
    r"\{(code|noformat)(?::[^{}\n]{0,200})?\}(.*?)(?:\{\1\}|\Z)|\{\{(?:\{\})?((?:(?!\{\{).){1,2000}?)(?:\{\})?\}\}(?!\})",
    re.DOTALL,
)
_Rule = tuple[str, str | Callable[[re.Match[str]], str]]
_RULES: list[_Rule] = [
    (r"\{\w{1,10}:(?:[^{}\n]{0,200}\|)?title=([^{}|\n]{1,200})[^{}\n]{0,200}\}", r"\1\n"),
    (r"\{(?:color|panel|quote|anchor|info|note|tip|warning|expand)(?::[^{}\n]{0,200})?\}", ""),
    (r"\{[*_+^~-]\}|\{\}", ""),
    (r"^[ \t]{0,20}(?:h[1-6]\.|bq\.|-{4,}$) ?", ""),
    (r"^[ \t]{0,20}[*#-]{1,5} ", "- "),
    (r"!([^\s!|][^\n!|]{0,200}\.\w{2,4})(?:\|[^\n!]{0,200})?!", r"\1"),
    (r"\[~(?:accountid:)?([^\]\s]{1,200})\]", r"@\1"),
    (r"\[\^([^\]\n]{1,200})\]", r"\1"),
    (
        r"\[(?:([^\[\]|\n]{0,500})\| *)?((?:https?://|mailto:)[^\[\]|\n]{1,2000})(?:\|[\w-]{1,30})?\]",
        lambda found: link(found[1] or "", found[2]),
    ),
    (r"^\|.*\|[ \t]*$", lambda row: " | ".join(filter(None, map(str.strip, row[0].split("|"))))),
    (r"\\\\(?=\s|$)", "\n"),
]
_WIKI = [(re.compile(pattern, re.MULTILINE), replacement) for pattern, replacement in _RULES]
_ESCAPED = re.compile(r"\\([*{}\[\]!|+^~-]|(?<!\w\\)_)")

_ENDS_A_LINE = {"paragraph", "heading", "codeBlock", "hardBreak", "blockCard", "taskItem", "decisionItem"}


def plain(value: Payload) -> str:
    if value["type"]:
        return tidy(_of_document(value))
    return tidy(around_code(value.text.replace("\xa0", " "), _CODE, _of_wiki))


def _of_wiki(text: str) -> str:
    for pattern, replacement in _WIKI:
        text = pattern.sub(replacement, text)
    return _ESCAPED.sub(r"\1", without_emphasis(text, "*_+"))


def _of_document(node: Payload) -> str:
    kind, attributes = node["type"].text, node["attrs"]
    children = [_of_document(child) for child in node["content"].items]
    if kind == "text":
        url = "".join(mark["attrs"]["href"].text for mark in node["marks"].items)
        return link(node["text"].verbatim, url) if url else node["text"].verbatim
    if kind == "tableRow":
        return " | ".join(map(str.strip, children)) + "\n"
    if kind == "mention":
        return "@" + (attributes["text"].text.removeprefix("@") or attributes["id"].text)
    own = next(filter(None, (attributes[name].text for name in ("text", "url", "alt", "title"))), "")
    bullet = "- " if kind in ("listItem", "taskItem", "decisionItem") else ""
    inside = "\n".join(filter(None, [own, "".join(children)]))
    return bullet + inside + "\n" * (kind in _ENDS_A_LINE)
