"""A CommonMark parser whose cost grows in step with its input."""

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote

_MOST_UNMARKED_LINES = 10


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table")
    parser.block.ruler.at("blockquote", _quote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    return parser


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A quote may go on over lines without a `>`. Unbounded, each one would read all the rest of the text."""
    if (is_quote := blockquote(state, start, end, True)) and not silent:
        last = state.lineMax
        state.lineMax = _reach(state, start, end)
        blockquote(state, start, state.lineMax, False)
        state.lineMax = last
    return is_quote


def _reach(state: StateBlock, start: int, end: int) -> int:
    unmarked = 0
    for line in range(start, end):
        unmarked += not state.src.startswith(">", state.bMarks[line] + state.tShift[line])
        if state.isEmpty(line) or unmarked > _MOST_UNMARKED_LINES:
            return line
    return end
