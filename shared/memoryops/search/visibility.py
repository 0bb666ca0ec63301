"""The one rule for which memories a read may see. Every query on `memories m` takes its WHERE from here."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from memoryops.core.caller import Caller, Reach
from memoryops.core.fields import (
    CONTROL_CHARACTERS,
    MAX_LABEL,
    MAX_TAGS,
    Line,
    Moment,
    Share,
    Source,
    Tags,
    UpperMoment,
    normalized,
)
from memoryops.core.policy import PERMITTED, RETAINED
from memoryops.core.schema import Input
from memoryops.platform.errors import Forbidden, InvalidRequest
from memoryops.platform.session import IDS

MemoryType = Literal["episodic", "semantic"]
Kind = Literal["event", "note", "merge", "chunk", "fact", "entity", "cognitive"]

# What lists and counts cover by default, and what can be edited as a memory.
PLAIN_KINDS: list[Kind] = ["event", "note", "merge"]


ReachT = TypeVar("ReachT", bound=Reach)

AllUsers = Annotated[
    bool,
    Field(
        description="Include every user's memories. Without this or a user, only those that have no `user_id`"
        " are read. It cannot go with `user_id`, and is refused to a key that is bound to a user."
    ),
]

# With room for its type.
EntityName = Annotated[Line, Field(max_length=MAX_LABEL + 10)]


class Filters(Input):
    tags: Tags | None = Field(None, description="A memory must have all of these.")
    entities: Annotated[list[EntityName], Field(max_length=MAX_TAGS)] | None = Field(
        None, description="A memory must name all of these. Each is a value or `type:value`, in any case."
    )
    memory_type: MemoryType | None = None
    kinds: Annotated[list[Kind], Field(min_length=1)] | None = None
    sources: Annotated[list[Source], Field(min_length=1, max_length=MAX_TAGS)] | None = None
    since: Moment | None = Field(None, description="The earliest `occurred_at`.")
    until: UpperMoment | None = Field(None, description="The latest `occurred_at`. A date includes that day.")
    min_importance: Share | None = None
    pinned: bool | None = None


# Always true. The index of times is open only to a query that says so.
BY_INDEX_OF_TIMES = "isfinite(m.occurred_at)"

_CONDITIONS = {
    "namespace": "m.namespace = %(namespace)s",
    "agent_id": "(m.agent_id = %(agent_id)s OR m.agent_id IS NULL)",
    "user_id": "(m.user_id = %(user_id)s OR m.user_id IS NULL)",
    "shared_only": "m.user_id IS NULL",
    "repo": "(lower(m.repo) = lower(%(repo)s) OR m.repo IS NULL)",
    "tags": "m.tags @> %(tags)s::text[]",
    "entities": "m.entity_keys @> %(entities)s::text[]",
    "memory_type": "m.memory_type = %(memory_type)s",
    "kinds": "m.kind = ANY(%(kinds)s)",
    "sources": "m.source = ANY(%(sources)s)",
    "since": f"m.occurred_at >= %(since)s AND {BY_INDEX_OF_TIMES}",
    "until": "m.occurred_at <= %(until)s",
    "min_importance": "m.importance_score >= %(min_importance)s",
    "pinned": "m.pinned = %(pinned)s",
    "as_of": "m.occurred_at <= %(as_of)s",
}

_MOST_IN_SHORT_TIME = 2000


def entity_key(spelling: str) -> str:
    return pasteable(normalized(spelling).casefold())


def pasteable(spelling: str) -> str:
    """One line, and without the commas that separate a filter's values in a URL."""
    return " ".join(CONTROL_CHARACTERS.sub(" ", spelling).replace(",", " ").split())


def as_querying(caller: Caller, user_id: str | None, all_users: bool) -> Caller:
    """Narrows a caller for a query: one that names no user sees no user's memories, unless it asks for all.

    A key that is bound to a user always names that user. Lists skip this, and so show every user's.
    """
    if all_users and user_id is not None:
        raise InvalidRequest("all_users: cannot go with user_id")
    if all_users and caller.reach.user_id is not None:
        raise Forbidden("all_users: this key is bound to a user.")
    return caller if all_users or user_id else replace(caller, reach=without_other_users(caller.reach))


def without_other_users(reach: ReachT) -> ReachT:
    """Narrows a reach to its own user's memories and the shared ones. With no user, that is the shared."""
    return replace(reach, shared_only=reach.user_id is None)


@dataclass(frozen=True)
class Visibility:
    reach: Reach
    filters: Filters = field(default_factory=Filters)
    as_of: datetime | None = None
    drafts: bool = False
    rejected: bool = False
    """Rejected drafts too. It implies `drafts`."""
    superseded: bool = False
    """Also what has been replaced, and facts that do not hold at present."""
    deleted: bool | None = False
    """Deleted memories in place of live ones; with None, both."""

    @cached_property
    def values(self) -> dict[str, Any]:
        """What `where` needs bound."""
        given = self.reach.columns | {name: getattr(self.filters, name) for name in Filters.model_fields}
        if self.filters.entities is not None:
            given["entities"] = [entity_key(entity) for entity in self.filters.entities]
        given |= {"shared_only": self.reach.shared_only or None, "as_of": self.as_of}
        return {name: value for name, value in given.items() if value is not None}

    @cached_property
    def where(self) -> str:
        conditions = [
            "m.workspace_id = %(workspace_id)s",
            PERMITTED,
            *map(_CONDITIONS.__getitem__, self.values),
        ]
        if not self.rejected:
            conditions.append("m.status <> 'rejected'" if self.drafts else "m.status = 'approved'")
        if self.deleted is None:
            return " AND ".join(conditions)
        if self.deleted:
            return " AND ".join([*conditions, "m.deleted_at IS NOT NULL"])
        moment = "%(now)s" if self.as_of is None else "%(as_of)s"
        # Asking about the past brings back nothing that has expired since.
        unexpired = f"(m.expires_at IS NULL OR m.expires_at > greatest(%(now)s, {moment}))"
        conditions += ["m.deleted_at IS NULL", unexpired, RETAINED]
        if not self.superseded:
            conditions.append(f"(m.superseded_at IS NULL OR m.superseded_at > {moment})")
            conditions.append(f"(m.kind <> 'fact' OR m.occurred_at <= {moment})")
        return " AND ".join(conditions)

    def shortcut(self, memory_id: str) -> str:
        """A condition that passes over memories outside a short time, without a look-up for each.

        It only saves work: `where` still decides.
        """
        if not (self.filters.since and self.filters.until):
            return "true"
        conditions = " AND ".join(_CONDITIONS[name] for name in ("namespace", "since", "until"))
        in_time = f"SELECT id FROM memories m WHERE m.workspace_id = %(workspace_id)s AND {conditions}"
        return f"(EXISTS ({in_time} OFFSET {_MOST_IN_SHORT_TIME}) OR {memory_id} IN ({in_time}))"

    def within(self, start: datetime, end: datetime) -> "Visibility":
        """Narrower, and never wider."""
        bounds = {
            "since": max(start, self.filters.since or start),
            "until": min(end, self.filters.until or end),
        }
        return replace(self, filters=self.filters.model_copy(update=bounds))


def memory_by_id(memory_id: str) -> str:
    """A join to `m`. It looks rows up one by one and in their order, so a LIMIT ends the work early.

    OFFSET 0 hides the other conditions from the planner. Its statistics say that a young workspace is empty,
    and it would read the whole namespace instead.
    """
    return f"LATERAL (SELECT * FROM memories WHERE id = {memory_id} OFFSET 0) m"


MEMORIES_BY_IDS = f"unnest({IDS}) wanted, {memory_by_id('wanted')}"
