"""The tools of the set `knowledge`."""

from pydantic import Field

from memoryops.core.fields import Label, Moment, Share, Text, UpperMoment
from memoryops.core.paging import Cursor, Page
from memoryops.domain.refs import IdOrRef
from memoryops.knowledge import facts, reflection
from memoryops.knowledge.facts import Fact
from memoryops.knowledge.reflection import Reflection
from memoryops_functions.rpc.reading_tools import AcrossUsers, Paged, Purposed, Scoped
from memoryops_functions.rpc.tools import Door, tool


class Statement(Purposed, Scoped):
    subject: Label
    predicate: Label
    object: Text
    valid_from: Moment | None = Field(None, description="A date or time. The default is now")
    valid_to: Moment | None = None
    confidence: Share | None = None
    derived_from: list[IdOrRef] | None = Field(None, description="The memories that show it")
    evidence_excerpt: Text | None = Field(None, description="Their words, quoted exactly")


class FactQuery(Purposed, Paged, AcrossUsers, Scoped):
    subject: Label | None = None
    predicate: Label | None = None
    object: Text | None = None
    valid_at: UpperMoment | None = Field(None, description="When it was true. The default is now")
    known_at: UpperMoment | None = Field(None, description="When it was believed")
    history: bool | None = Field(None, description="Include facts that have ended")


class Reflecting(AcrossUsers, Scoped):
    min_evidence: int | None = None
    after: Cursor | None = None


@tool(facts.create, "adds")
def fact_record(door: Door, asked: Statement) -> Fact:
    """Record something that can change over time, such as a service's owner or a ticket's status. A new
    status, assignee or priority ends the old one. If it comes back as a draft, it awaits review."""
    return door.call(facts.create, asked.given() | {"source": "mcp"})


@tool(facts.list_facts, "reads")
def fact_query(door: Door, asked: FactQuery) -> Page[Fact]:
    """Look up what is true of a subject now, or was at some time. If nothing is found, leave out the
    predicate, or use memory_retrieve."""
    return door.browse(facts.list_facts, asked.given())


@tool(reflection.reflect, "adds")
def reflect(door: Door, asked: Reflecting) -> Reflection:
    """After much has been stored, derive observations from repeated evidence and find contradictions. While
    there is a next_cursor, call again with it as after."""
    return door.call(reflection.reflect, asked.given())
