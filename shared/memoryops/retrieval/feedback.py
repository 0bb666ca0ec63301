"""Feedback on a hit. It moves the memory's rank a little, for every later query."""

from uuid import UUID

from pydantic import Field

from memoryops.core.caller import Caller
from memoryops.core.fields import Id
from memoryops.core.operation import Audited, operation
from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.domain.visibility import Visibility
from memoryops.memories import store
from memoryops.memories.models import MemoryRequest
from memoryops.retrieval import traces
from memoryops.retrieval.signals import tally


class Feedback(MemoryRequest):
    query_id: Id
    rating: int = Field(ge=-1, le=1, description="It replaces an earlier one for the same query.")


class Rated(Reply):
    memory_id: UUID
    query_id: UUID
    rating: int
    feedback: float = Field(description="What `score_breakdown` now shows for the memory, from -1 to 1.")


@operation("memory.feedback", "UPDATE", role="reader", bucket="memory")
def rate(tx: Transaction, caller: Caller, request: Feedback) -> Audited[Rated]:
    """Say whether a memory helped with a query of the last 30 days."""
    memory = store.get(tx, request.id, Visibility(caller.reach, superseded=True), for_update=True)
    traces.find(tx, caller, request.query_id)
    tx.execute(
        """INSERT INTO ratings VALUES (%(workspace_id)s, %(id)s, %(query_id)s, %(rating)s)
           ON CONFLICT (memory_id, query_id) DO UPDATE SET rating = excluded.rating""",
        **request.model_dump(include={"id", "query_id", "rating"}),
    )
    (total,) = tx.column("SELECT sum(rating) FROM ratings WHERE memory_id = %(id)s", id=memory.id)
    store.update_each(tx, "feedback", {memory.id: total})
    reply = Rated(
        memory_id=memory.id,
        query_id=request.query_id,
        rating=request.rating,
        feedback=round(tally(total), 4),
    )
    return reply, memory.as_subject({"query_id": str(request.query_id), "rating": request.rating})
