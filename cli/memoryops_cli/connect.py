"""`connect`: registers an integration, and says what to enter at the service."""

import secrets
import sys
from typing import Annotated, Any, Literal

import typer

from memoryops.platform.errors import SetupError
from memoryops_cli import api, display
from memoryops_cli.memory_commands import AsJson, Namespace

# These choose the secret themselves.
_THEIR_SECRETS = {
    "slack": "the Signing Secret, from Basic Information of your app at api.slack.com/apps",
    "linear": "the Signing secret that Linear shows under Settings > API > Webhooks > New webhook",
}
_STEPS = {
    "github": """In the repository or organisation, open Settings > Webhooks > Add webhook.
  Payload URL   {url}
  Content type  application/json
  Secret        {secret}
  Events        Issues, Issue comments, Pull requests, Pull request reviews,
                Pull request review comments, Pushes, Releases""",
    "slack": """In your Slack app, open Event Subscriptions and turn them on.
  Request URL   {url}
  Bot events    message.channels, reaction_added, reaction_removed,
                user_change, team_join, channel_created, channel_rename, channel_deleted
                With --private, also message.groups, group_rename and group_deleted
Then install the app, and invite it to each channel that it should remember.""",
    "jira": """In Jira, open Settings > System > WebHooks > Create a WebHook.
  URL           {url}
  Secret        {secret}
  JQL           level is EMPTY      (leave it out with --private, or if you have no security levels)
  Issue         created, updated, deleted
  Comment       created, updated, deleted
Leave "Exclude body" off.""",
    "linear": """In Linear, finish the webhook under Settings > API > Webhooks.
  URL           {url}
  Data change events  Issues, Comments, Projects, Project updates""",
}
_BY_NAME = (
    "Slack's events give only a channel's id, so messages wait unread until their channel's name is known."
    " Import an export, or filter by id."
)

Patterns = Annotated[
    list[str] | None,
    typer.Option(help="A repository, channel, project or team, as in acme/*. May be repeated."),
]


def connect(
    source: Annotated[Literal["github", "slack", "jira", "linear"], typer.Argument()],
    *,
    secret: Annotated[
        str | None,
        typer.Option(envvar="MEMORYOPS_WEBHOOK_SECRET", help="Slack's and Linear's own. Else one is made."),
    ] = None,
    include: Patterns = None,
    exclude: Patterns = None,
    private: Annotated[
        bool,
        typer.Option("--private", help="Also private channels, secured tickets and restricted comments."),
    ] = False,
    namespace: Namespace = None,
    rotate: Annotated[
        bool, typer.Option("--rotate", help="Change the secret. The old holds for a day.")
    ] = False,
    public_url: Annotated[str | None, typer.Option(help="Where the service reaches MemoryOps.")] = None,
    as_json: AsJson = False,
) -> None:
    """Accept a service's webhooks, and show what to paste into it. It needs an admin key."""
    given = {"include": include, "exclude": exclude, "namespace": namespace, "private": private or None}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if rotate and options:
        raise SetupError("--rotate changes only the secret.")
    secret = secret or _new_secret(source)
    with api.sdk() as client:
        if rotate:
            integration = client.integration.rotate(source, secret)
        else:
            integration = client.integration.create(source, secret, **options)
        url = (public_url or client.url).rstrip("/") + integration["webhook_path"]
    if as_json:
        display.print_json({**integration, "webhook_url": url, "webhook_secret": secret})
        return
    display.say(_STEPS[source].format(url=url, secret=secret))
    filters = [*(include or []), *(exclude or [])]
    if source == "slack" and not all(map(str.isupper, filters)):
        display.say(_BY_NAME, "yellow")
    if not url.startswith("https://"):
        display.say("The service needs a public HTTPS address: put a proxy or a tunnel in front.", "yellow")


def _new_secret(source: str) -> str:
    if source not in _THEIR_SECRETS:
        return secrets.token_hex(32)
    if not sys.stdin.isatty():
        raise SetupError(f"Give --secret: {_THEIR_SECRETS[source]}.")
    return str(typer.prompt(f"Paste {_THEIR_SECRETS[source]}", hide_input=True, err=True)).strip()
