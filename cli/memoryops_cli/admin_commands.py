"""`workspaces`, `keys` and `dlq`."""

import json
import sys
from contextlib import suppress
from typing import Annotated, Any, Literal

import typer

from memoryops.platform.errors import SetupError
from memoryops.platform.settings import load_settings
from memoryops_cli import api, display
from memoryops_cli.display import examples
from memoryops_cli.memory_commands import AsJson

workspaces = typer.Typer(
    no_args_is_help=True,
    help="Create, show, configure and delete workspaces.",
    epilog=examples("workspaces create 'Team A'", "workspaces config purge_after_days=7 policy_mode=strict"),
)
keys = typer.Typer(
    no_args_is_help=True,
    help="Issue, list and revoke API keys.",
    epilog=examples("keys create support-bot --role reader --namespace support", "keys list"),
)
dlq = typer.Typer(
    no_args_is_help=True,
    help="List, retry and discard jobs that failed for good.",
    epilog=examples("dlq list", "dlq retry --all"),
)

Bound = Annotated[str | None, typer.Option(help="Bind the key to this one.")]


@workspaces.command("create", epilog=examples("workspaces create 'Team A'"))
def create_workspace(name: str, as_json: AsJson = False) -> None:
    """Create a workspace, with MEMORYOPS_ADMIN_TOKEN, and show its first key."""
    settings = load_settings()
    if settings.admin_token is None:
        raise SetupError(
            "Set MEMORYOPS_ADMIN_TOKEN. On a laptop it is in the data folder's file admin-token."
        )
    with api.connected(settings.url, admin_token=settings.admin_token.get_secret_value().strip()) as client:
        display.show(client.workspace.create(name), display.show_fields, as_json=as_json)


@workspaces.command("show", epilog=examples("workspaces show --json"))
def show_workspace(as_json: AsJson = False) -> None:
    """Show the key's workspace and its config."""
    with api.sdk() as client:
        display.show(client.workspace.get(), _show_workspace, as_json=as_json)


@workspaces.command("config", epilog=examples("workspaces config purge_after_days=7"))
def configure(
    changes: Annotated[
        list[str], typer.Argument(metavar="NAME=VALUE...", help="A value is JSON, or else text.")
    ],
    as_json: AsJson = False,
) -> None:
    """Change the workspace's config."""
    body = json.dumps(dict(map(_setting, changes)))
    with api.sdk() as client:
        workspace = client.call("PATCH", "/v1/workspaces/me/config", content=body)
    display.show(workspace, _show_workspace, as_json=as_json)


@workspaces.command("delete", epilog=examples("workspaces delete 'Team A'"))
def delete_workspace(
    name: Annotated[str, typer.Argument(help="Its name, to confirm.")], as_json: AsJson = False
) -> None:
    """Delete the key's workspace and all its data, for good."""
    with api.sdk() as client:
        client.workspace.delete(name)
    _done({"deleted": name}, "The workspace is deleted.", as_json)


@keys.command("create", epilog=examples("keys create support-bot --role reader --namespace support"))
def create_key(
    name: str,
    role: Annotated[Literal["reader", "proposer", "writer", "admin"], typer.Option()] = "writer",
    namespace: Bound = None,
    agent_id: Bound = None,
    user_id: Bound = None,
    expires: Annotated[str | None, typer.Option(help="A date or time.")] = None,
    as_json: AsJson = False,
) -> None:
    """Issue a key. It is shown only now, and alone on standard output."""
    with api.sdk() as client:
        issued = client.key.create(
            name, role=role, namespace=namespace, agent_id=agent_id, user_id=user_id, expires_at=expires
        )
    _done(issued, issued["key"], as_json)
    if not as_json:
        print(f"Keep this {role} key: it is not shown again. Its id is {issued['id']}.", file=sys.stderr)


@keys.command("list", epilog=examples("keys list"))
def list_keys(as_json: AsJson = False) -> None:
    """List the keys."""
    with api.sdk() as client:
        items = list(client.key.list(limit=100))
    _list(items, ("id", "role", "last_used_at", "revoked", "name"), "There are no keys.", as_json)


@keys.command("revoke", epilog=examples("keys revoke KEY_ID"))
def revoke_key(key_id: str, as_json: AsJson = False) -> None:
    """Revoke a key, at once."""
    with api.sdk() as client:
        client.key.revoke(key_id)
    _done({"revoked": key_id}, "The key is revoked.", as_json)


@dlq.command("list", epilog=examples("dlq list"))
def list_dead_letters(as_json: AsJson = False) -> None:
    """List the dead letters."""
    with api.sdk() as client:
        items = list(client.dlq.list(limit=100))
    _list(items, ("job_id", "kind", "failed_at", "error"), "There are no dead letters.", as_json)


@dlq.command("retry", epilog=examples("dlq retry --all"))
def retry(
    job_ids: Annotated[list[str] | None, typer.Argument(metavar="[JOB_ID...]")] = None,
    every: Annotated[bool, typer.Option("--all", help="Retry them all.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run dead letters again."""
    if bool(job_ids) == every:
        raise SetupError("Give job ids, or --all.")
    with api.sdk() as client:
        ids = job_ids or [each["job_id"] for each in client.dlq.list(limit=100)]
        for job_id in ids:
            client.patient.dlq.retry(job_id)
    _done({"retried": ids}, f"Queued {len(ids)} again.", as_json)


@dlq.command("discard", epilog=examples("dlq discard JOB_ID"))
def discard(job_id: str, as_json: AsJson = False) -> None:
    """Drop a dead letter. Its memory or raw event stays."""
    with api.sdk() as client:
        client.dlq.discard(job_id)
    _done({"discarded": job_id}, "The dead letter is discarded.", as_json)


def _setting(change: str) -> tuple[str, Any]:
    name, equals, text = change.partition("=")
    if not equals:
        raise SetupError(f"{change!r} is not NAME=VALUE.")
    with suppress(ValueError):
        return name, json.loads(text)
    return name, text


def _show_workspace(workspace: dict[str, Any]) -> None:
    display.show_fields(
        {name: workspace[name] for name in ("id", "name", "created_at")} | workspace["config"]
    )


def _list(items: list[Any], columns: tuple[str, ...], if_none: str, as_json: bool) -> None:
    display.show(
        {"items": items}, lambda _: display.show_rows(items, *columns, if_none=if_none), as_json=as_json
    )


def _done(value: object, text: str, as_json: bool) -> None:
    display.show(value, lambda _: display.say(text), as_json=as_json)
