"""The services that events come from. Each package here holds all that is particular to one, free of I/O."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, WithJsonSchema

from memoryops.platform.errors import NotFound
from memoryops.sources.git import GIT
from memoryops.sources.github import GITHUB
from memoryops.sources.jira import JIRA
from memoryops.sources.linear import LINEAR
from memoryops.sources.slack import SLACK
from memoryops.sources.source import Webhook

SOURCES = {source.name: source for source in [GITHUB, SLACK, JIRA, LINEAR, GIT]}


def webhook_of(name: str) -> Webhook:
    if name not in SOURCES or (webhook := SOURCES[name].webhook) is None:
        raise NotFound("webhook source")
    return webhook


def with_webhooks() -> list[str]:
    return [name for name, source in SOURCES.items() if source.webhook]


def _one_of(names: Callable[[], list[str]]) -> tuple[AfterValidator, Any]:
    def check(name: str) -> str:
        if name not in names():
            raise ValueError(f"must be one of {', '.join(names())}")
        return name

    return AfterValidator(check), WithJsonSchema({"type": "string", "enum": names()})


SourceName = Annotated[str, *_one_of(lambda: list(SOURCES))]
WebhookSourceName = Annotated[str, *_one_of(with_webhooks)]
