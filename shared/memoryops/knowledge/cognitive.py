"""Experiences, observations and beliefs."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller, NamespacedReach, Reach
from memoryops.core.fields import Content, Tags
from memoryops.core.operation import Audited, operation
from memoryops.core.paging import NEWEST_FIRST, Page, fetch_page
from memoryops.core.transaction import Transaction
from memoryops.domain.kinds import CognitiveType
from memoryops.knowledge import records
from memoryops.knowledge.records import KnowledgeRecord, NewRecord, RecordsRequest
from memoryops.ledger.entries import Subject
from memoryops.memories import governing, links, store
from memoryops.memories.models import Memory, NewMemory, Status
from memoryops.memories.reads import GetRequest

_IMPORTANCE = 0.6


class NewCognitive(NewRecord):
    type: CognitiveType
    content: Content
    tags: Tags = []


class Cognitive(KnowledgeRecord):
    type: CognitiveType
    tags: list[str]


class CognitiveRequest(RecordsRequest):
    type: CognitiveType | None = None
    evidence_withdrawn: bool | None = Field(None, description="True lists those that need another look.")


@operation("cognitive.create", "ADD", role="proposer")
def create(tx: Transaction, caller: Caller, request: NewCognitive) -> Audited[Cognitive]:
    """Record what an agent went through, noticed, or has come to believe."""
    memory = add(tx, request, *request.admit(tx, caller), by=caller.actor)
    return views(tx, [memory.id], caller.reach)[0], memory.as_subject()


def add(tx: Transaction, new: NewCognitive, place: NamespacedReach, status: Status, *, by: str) -> Memory:
    record = NewMemory(
        place=place,
        kind="cognitive",
        memory_type="episodic" if new.type == "experience" else "semantic",
        status=status,
        content=new.content,
        source=new.source,
        importance_score=_IMPORTANCE,
        occurred_at=tx.now,
        tags=new.tags,
        metadata={"type": new.type, **new.grounds},
        governance=governing.inherited(tx, new.derived_from),
    )
    (memory,) = store.add(tx, [record], by=by, priority="interactive")
    links.add(tx, memory.id, "derived_from", new.derived_from, by=by)
    return memory


@operation("cognitive.get", "RETRIEVE", role="reader")
def get(tx: Transaction, caller: Caller, request: GetRequest) -> Audited[Cognitive]:
    """Get an experience, an observation or a belief."""
    subject = records.of_kind(tx, request.id, "cognitive", request.visibility(caller)).as_subject()
    return views(tx, [request.id], caller.reach)[0], subject


@operation("cognitive.list", "SEARCH", role="reader")
def list_cognitive(tx: Transaction, caller: Caller, request: CognitiveRequest) -> Audited[Page[Cognitive]]:
    """List a namespace's cognitive records, the newest first."""
    visibility = request.visibility(caller, "cognitive")
    rows, cursor = fetch_page(
        tx,
        request,
        NEWEST_FIRST,
        f"""SELECT id, version, content FROM memories m WHERE {visibility.where} AND status = %(status)s
              AND (metadata ->> 'type' = %(type)s) IS NOT FALSE
              AND (%(withdrawn)s::boolean IS NULL OR {records.WITHDRAWN} = %(withdrawn)s)""",
        status=request.status,
        type=request.type,
        withdrawn=request.evidence_withdrawn,
        **visibility.values,
    )
    versions = {row["id"]: row["version"] for row in rows}
    subject = Subject("memory", None, versions, visibility.reach.namespace)
    return Page[Cognitive](items=views(tx, list(versions), caller.reach), next_cursor=cursor), subject


def views(tx: Transaction, ids: Sequence[UUID], reach: Reach) -> list[Cognitive]:
    return [Cognitive(**row) for row in records.read(tx, records.RECORDS, ids, reach)]
