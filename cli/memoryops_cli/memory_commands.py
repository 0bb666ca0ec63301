"""`remember` and `ask`. They read MEMORYOPS_URL and MEMORYOPS_API_KEY."""

import json
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from memoryops.platform.text import decode_text
from memoryops_cli import api, display

Namespace = Annotated[str | None, typer.Option("--namespace", "-n", help="The default is `default`.")]
Purpose = Annotated[str | None, typer.Option(help="For memories that are kept for a purpose.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def remember(
    text: Annotated[str, typer.Argument(help="What to remember, or - to read it from standard input.")],
    tag: Annotated[list[str] | None, typer.Option("--tag", "-t", help="May be repeated.")] = None,
    importance: Annotated[float | None, typer.Option(help="From 0 to 1. The default is 0.5.")] = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Store a memory."""
    content = _standard_input() if text == "-" else text
    note = {
        "content": content,
        "source": "cli",
        "tags": tag,
        "importance_score": importance,
        "namespace": namespace,
    }
    _post("/v1/memory", note, "Storing", display.print_json if as_json else display.show_stored)


def ask(
    query: Annotated[str, typer.Argument(help="A question, or some keywords.")],
    limit: Annotated[int, typer.Option(help="The most memories to show.")] = 5,
    budget: Annotated[
        int | None, typer.Option(help="The most tokens of context. The default is 4096.")
    ] = None,
    mode: Annotated[str | None, typer.Option(help="hybrid (the default), keyword or vector.")] = None,
    min_score: Annotated[float, typer.Option(help="Leave out hits that score lower.")] = 0.05,
    purpose: Purpose = None,
    namespace: Namespace = None,
    as_json: AsJson = False,
) -> None:
    """Retrieve memories, and show why each was chosen."""
    request = {
        "query": query,
        "limit": limit,
        "token_budget": budget,
        "mode": mode,
        "min_score": min_score,
        "purpose": purpose,
        "namespace": namespace,
    }
    _post("/v1/retrieve", request, "Searching", display.print_json if as_json else display.show_retrieved)


def _post(path: str, fields: dict[str, Any], doing: str, show: Callable[[Any], None]) -> None:
    try:
        given = {name: value for name, value in fields.items() if value is not None}
        body = json.dumps(given, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        raise api.ApiError("An argument is not a finite number, or not valid UTF-8.") from None
    with api.sdk() as client, display.progress(doing):
        reply = client.call("POST", path, content=body, headers={"Content-Type": "application/json"})
    show(reply)


def _standard_input() -> str:
    try:
        return decode_text(sys.stdin.buffer.read())
    except UnicodeDecodeError:
        raise api.ApiError("Standard input is not UTF-8 or UTF-16 text.") from None
