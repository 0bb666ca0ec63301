"""Markdown, as GitHub and Linear write it, without what a template leaves behind."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from memoryops.core.markdown import markdown_parser
from memoryops.sources.text import link, tidy

_parser = markdown_parser().enable("strikethrough").disable("reference")
_parser.normalizeLink = lambda url: url  # type: ignore[method-assign]

# A longer text is a pasted log, and would keep a webhook waiting.
_MAX_PARSED = 20_000
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
# Only these, since `List<String>` is text.
_TAG = re.compile(
    r"</?(?:a|b|blockquote|br|code|details|div|em|h[1-6]|hr|i|img|kbd|li|ol|p|picture|pre|source|span|strong"
    r"|sub|summary|sup|table|tbody|td|th|thead|tr|ul)(?:\s[^<>]*)?/?>"
)
_ANCHOR = re.compile(r"""<a\s[^<>]{0,500}?href=["']([^"'<>]+)["'][^<>]*>""")
_UNANSWERED = "No response"
_TEMPLATE_HEADING = re.compile(
    r"(?i)(additional |related |how to )?(changes|checklist|context|description|information|issues?|logs"
    r"|motivation|notes|risks?|screenshots?|summary|test|testing|test plan|what|why)\W*"
)


def plain(markdown: str) -> str:
    if len(markdown) > _MAX_PARSED:
        return tidy(_COMMENT.sub("", markdown))
    parts: list[str] = []
    heading = ""
    for opener, text in _blocks(_parser.parse(markdown)):
        if opener.startswith("h"):
            parts += [_unless_template(heading)]
            heading = text
        elif text.strip() == _UNANSWERED:
            heading = ""
        elif text.strip():
            parts += [heading, text]
            heading = ""
    return tidy("".join([*parts, _unless_template(heading)]))


def _unless_template(empty_heading: str) -> str:
    return "" if _TEMPLATE_HEADING.fullmatch(empty_heading) else empty_heading


def _blocks(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    """Each block's tag and text, with the break that follows it."""
    bullet = ""
    for position, token in enumerate(tokens):
        if token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "- "
        elif token.type == "inline":
            before, next_but_one = tokens[position - 1], tokens[position + 2 : position + 3]
            is_cell = before.tag in ("td", "th")
            ending = "\n" if before.hidden or is_cell else "\n\n"
            if is_cell and next_but_one[0].tag != "tr":
                ending = " | "
            yield before.tag, bullet + "".join(_inline(token.children or [])) + ending
            bullet = ""
        elif token.type in ("fence", "code_block"):
            yield "pre", f"{token.content}\n"
        elif token.type == "html_block":
            (inside,) = _parser.parseInline(_without_html(token.content).strip())
            yield "div", "".join(_inline(inside.children or [])) + "\n\n"


def _inline(tokens: Sequence[Token]) -> list[str]:
    parts: list[str] = []
    start, url = 0, ""
    for token in tokens:
        if token.type == "link_open":
            start, url = len(parts), str(token.attrs["href"])
        elif token.type == "link_close":
            parts[start:] = [link("".join(parts[start:]), url)]
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type in ("s_open", "s_close"):
            parts.append("(struck out: " if token.type == "s_open" else ")")
        elif token.type == "html_inline":
            parts.append(_without_html(token.content))
        else:
            # Among programmers, __init__ is a name more often than it is bold.
            parts.append(token.markup if token.markup == "__" else token.content)
    return parts


def _without_html(text: str) -> str:
    return _TAG.sub(" ", _ANCHOR.sub(r"(\1) ", _COMMENT.sub("", text)))
