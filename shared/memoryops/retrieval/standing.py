"""What a reader must know of a hit besides its text: a fact's dates and evidence, and any doubt about it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from pydantic import Field

from memoryops.core.schema import Reply
from memoryops.core.transaction import Transaction
from memoryops.knowledge import cognitive, evidence, facts
from memoryops.knowledge.facts import Fact
from memoryops.memories.models import Memory
from memoryops.retrieval.relations import Relations
from memoryops.search.visibility import Filters, Visibility, entity_key, memory_by_id

_MOST_NAMED = 3


class Outdated(Reply):
    fact_id: UUID
    stated: str
    until: datetime
    now: list[str] = Field(description="The facts that hold in its place.")


class Standing(Reply):
    fact: Fact | None = None
    outdated: list[Outdated] = Field([], description="The values that it states, and that no longer hold.")
    contradicted_by: list[UUID] = []
    evidence_withdrawn: bool = False

    def remarks(self) -> Iterator[str]:
        """For a context. Stored text appears only as a JSON string, so it cannot pose as ours."""
        if fact := self.fact:
            until = f" until {fact.valid_to.date()}" if fact.valid_to else ""
            events = _some(fact.source_events)
            cited = _some(fact.derived_from) or (events and f"event {events}")
            yield f"True from {fact.valid_from.date()}{until}. Evidence: {cited or 'none cited'}."
        for each in self.outdated[:_MOST_NAMED]:
            ending = (
                f"was replaced on {each.until.date()}. Now: {_quoted(*each.now)}"
                if each.now
                else f"ended on {each.until.date()}"
            )
            yield f"Outdated: {_quoted(each.stated)} {ending}."
        if self.contradicted_by:
            yield f"Contradicted by {_some(self.contradicted_by)}."
        if self.evidence_withdrawn:
            yield "Some of its evidence has been withdrawn."


SOUND = Standing()


def standings(
    tx: Transaction, memories: Sequence[Memory], relations: Mapping[UUID, Relations], visibility: Visibility
) -> dict[UUID, Standing]:
    """For those of which there is something to say."""
    related = {each.id: relations.get(each.id, Relations()) for each in memories}
    fact_ids = {each.id for each in memories if each.kind == "fact"}.union(
        *(each.ended_facts for each in related.values())
    )
    known = (
        {fact.id: fact for fact in facts.as_believed(tx, list(fact_ids), visibility.reach)}
        if fact_ids
        else {}
    )
    beliefs = [each.id for each in memories if each.kind == "cognitive"]
    records = [*known.values(), *(cognitive.views(tx, beliefs, visibility.reach) if beliefs else [])]
    withdrawn = {record.id for record in records if record.evidence_withdrawn}
    ended = {
        each.id: [known[fact] for fact in related[each.id].ended_facts if _states(each, known[fact])]
        for each in memories
    }
    current = _in_place_of(tx, {fact.id for stated in ended.values() for fact in stated}, visibility)
    return {
        each.id: Standing(
            fact=known.get(each.id),
            outdated=[
                Outdated(
                    fact_id=fact.id,
                    stated=fact.content,
                    until=fact.valid_to,
                    now=list(current[fact.id].values()),
                )
                for fact in ended[each.id]
                # A value may have come back.
                if fact.valid_to and entity_key(fact.object) not in current[fact.id]
            ],
            contradicted_by=related[each.id].contradicted_by,
            evidence_withdrawn=each.id in withdrawn,
        )
        for each in memories
        if each.id in relations or each.id in known or each.id in withdrawn
    }


def _states(memory: Memory, fact: Fact) -> bool:
    """An event has fields that its text does not mention. What a person cited is taken at their word."""
    return not fact.source_events or evidence.holds(memory.content, fact.object)


def _in_place_of(tx: Transaction, ended: set[UUID], searched: Visibility) -> dict[UUID, dict[str, str]]:
    """For each, the facts of its subject and predicate that hold, by their objects."""
    current: dict[UUID, dict[str, str]] = {each: {} for each in ended}
    if ended:
        visibility = replace(searched, filters=Filters())
        for old, key, content in tx.tuples(
            f"""SELECT old.memory_id, f.object_key, m.content FROM facts old
                JOIN facts f USING (topic, predicate, workspace_id),
                     {memory_by_id("f.memory_id")}
                WHERE old.memory_id = ANY(%(ids)s) AND {visibility.where} ORDER BY m.occurred_at DESC""",
            ids=list(ended),
            **visibility.values,
        ):
            current[old][key] = content
    return current


def _some(ids: Sequence[UUID]) -> str:
    return ", ".join(map(str, ids[:_MOST_NAMED]))


def _quoted(*texts: str) -> str:
    return ", ".join(json.dumps(text, ensure_ascii=False) for text in texts[:_MOST_NAMED])
