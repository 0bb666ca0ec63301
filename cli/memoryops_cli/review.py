"""`memoryops review`: walks a person through the drafts that wait."""

from collections import Counter
from typing import Annotated

import typer

from memoryops.client import types
from memoryops_cli import api, display
from memoryops_cli.api import Api, ApiError
from memoryops_cli.memory_commands import AsJson

_CHOICES = "[a]pprove, [r]eject, [s]kip, [f]orce, [q]uit"


def review(
    auto: Annotated[
        bool, typer.Option("--auto", help="First let the evidence check decide what it can.")
    ] = False,
    namespace: Annotated[str | None, typer.Option("--namespace", "-n", help="The default is all.")] = None,
    as_json: AsJson = False,
) -> None:
    """Approve or reject drafts, each shown with its evidence. With --json, only list them."""
    with api.sdk() as client:
        counts = _auto_review(client, namespace) if auto else Counter[str]()
        drafts = client.patient.draft.list(namespace=namespace, limit=100)
        if as_json:
            display.print_json({**counts, "held": list(drafts)})
            return
        for draft in drafts:
            _show(draft)
            if (outcome := _decide(client, draft)) is None:
                break
            counts[outcome] += 1
    display.say(", ".join(f"{count} {name}" for name, count in (+counts).items()) or "Nothing was reviewed.")


def _auto_review(client: Api, namespace: str | None) -> Counter[str]:
    counts, after = Counter[str](), None
    while True:
        page = client.patient.draft.auto_review(namespace=namespace, after=after)
        counts.update(approved=len(page["approved"]), rejected=len(page["rejected"]))
        if (after := page["next_cursor"]) is None:
            return counts


def _show(draft: types.Draft) -> None:
    confidence = "" if draft["confidence"] is None else f", confidence {draft['confidence']:.2f}"
    display.say(
        f"\n{draft['kind'].capitalize()} from {draft['source']} in {draft['namespace']}{confidence}", "bold"
    )
    display.say(draft["content"], indent=2)
    for cited in draft["evidence"]:
        display.say(f"Evidence {cited['id']}:", "cyan")
        display.say(cited["excerpt"], indent=2)
    if draft["evidence_fault"]:
        display.say(draft["evidence_fault"], "yellow")


def _decide(client: Api, draft: types.Draft) -> str | None:
    """None if the person has had enough."""
    while True:
        try:
            match typer.prompt(_CHOICES).strip().lower()[:1]:
                case "a" | "f" as choice:
                    return client.draft.approve(draft["id"], force=choice == "f")["status"]
                case "r":
                    return client.draft.reject(draft["id"], typer.prompt("Why"))["status"]
                case "s":
                    return "skipped"
                case "q":
                    return None
        except typer.Abort:
            return None
        except ApiError as error:
            if error.status not in (400, 403, 404, 409, 422):
                raise
            display.say(str(error), "yellow")
