"""What the commands show a person."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

# Stored text must not be able to move the cursor, retitle the window or reorder a line.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def say(text: str = "", style: str = "", indent: int = 0) -> None:
    line = Text(plain(text), style)
    console = Console()
    if indent and console.is_terminal:
        console.print(Padding(line, (0, 0, 0, indent), expand=False))
    else:
        console.print(Text("\n").join(Text(" " * indent) + part for part in line.split()), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


@contextmanager
def progress(text: str) -> Iterator[Callable[[str], None]]:
    """A spinner, on a terminal only. Yields a way to change its text."""
    with Console(stderr=True).status(text) as status:
        yield status.update


def show_stored(memory: dict[str, Any]) -> None:
    say(f"{'Proposed as a draft' if memory['status'] == 'draft' else 'Remembered'}: {memory['id']}")
    for near in memory["near_duplicates"]:
        say(f"It is much like {near['id']} ({near['similarity']:.2f}):", "yellow")
        say(near["content"], indent=2)


def show_retrieved(reply: dict[str, Any]) -> None:
    for leg in reply["degraded"]:
        say(f"The {leg} search could not run, so some memories may be missing.", "yellow")
    for place, memory in enumerate(reply["memories"], start=1):
        heading = [
            f"{place}. score {memory['score']:.2f}",
            memory["occurred_at"][:10],
            memory["source"],
            memory["id"],
        ]
        say("  ".join(heading), "bold")
        say("\n".join(filter(str.strip, memory["excerpt"].splitlines())), indent=3)
        if memory["url"] and memory["url"] not in memory["excerpt"]:
            say(memory["url"], indent=3)
        say(f"Why: {memory['why_retrieved']}", "cyan", indent=3)
        say()
    if reply["memories"]:
        say(f"{reply['total_tokens']} tokens of context. Trace: {reply['query_id']}", "dim")
    elif reply["over_budget"]:
        say("Memories were found, but none fits the budget. Raise it with --budget.")
    else:
        say("Nothing was found.")
