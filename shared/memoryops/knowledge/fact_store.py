"""Keeps a subject's facts in step with the claims about it. No belief is overwritten: a change retires
one span of a fact and records another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any
from uuid import UUID

from psycopg.types.json import Json

from memoryops.core.transaction import Transaction
from memoryops.knowledge.runs import events_of, evidence_of, identified, is_quantity, rivals
from memoryops.knowledge.spans import Span, believe
from memoryops.knowledge.timeline import Claim, Run, runs_of
from memoryops.knowledge.topics import Topic
from memoryops.memories import conflicts, governing, links, store
from memoryops.memories.models import NewMemory, Status
from memoryops.platform.queue import Priority
from memoryops.platform.session import Prepared, Row
from memoryops.search.visibility import entity_key, memory_by_id

_IMPORTANCE = 0.6
_CLAIM_COLUMNS = ", ".join(f"c.{each.name}" for each in fields(Claim))


@dataclass(frozen=True)
class FactStore:
    """For a topic that the caller has locked."""

    tx: Transaction
    topic: Topic
    by: str
    priority: Priority = "interactive"

    def record(self, new: Sequence[Claim]) -> dict[UUID, UUID]:
        """Returns the fact that each claim is now part of. An event that was read before adds nothing."""
        # What only adds one value cannot change another, unless the two are quantities that disagree.
        only = new[0].key if len(new) == 1 and new[0].effect == "adds" and not is_quantity(new[0]) else None
        known = self._claims({claim.predicate for claim in new}, only)
        read = {(claim.event_id, claim.predicate) for claim in known if claim.event_id}
        fresh = [claim for claim in new if (claim.event_id, claim.predicate) not in read]
        if not fresh:
            return {}
        facts = self._reconcile([*known, *fresh], only, unsaved={claim.id for claim in fresh})
        self._insert(fresh)
        return facts

    def propose(self, claim: Claim) -> UUID:
        """A draft has no bearing on other facts until it is approved."""
        run = Run([claim], claim.end)
        (claim.fact_id,) = self._create([run], "draft")
        self._insert([claim])
        believe(self.tx, {claim.fact_id: Span(run.start, run.end, is_draft=True)})
        links.add(self.tx, claim.fact_id, "derived_from", claim.evidence, by=self.by)
        return claim.fact_id

    def refresh(self, predicate: str) -> None:
        self._reconcile(self._claims({predicate}, None), None)

    def runs(self, predicate: str) -> list[Run]:
        return runs_of(self._claims({predicate}, None))

    def _claims(self, predicates: Collection[str], only: str | None) -> list[Claim]:
        rows = self.tx.rows(
            Prepared(
                f"""SELECT {_CLAIM_COLUMNS} FROM claims c
                    WHERE topic = %(topic)s AND predicate = ANY(%(predicates)s)
                      AND workspace_id = %(workspace_id)s
                      AND (%(only)s::text IS NULL OR effect <> 'adds'
                           OR (SELECT object_key FROM facts WHERE memory_id = fact_id) = %(only)s)
                      AND (fact_id IS NULL OR (SELECT status = 'approved' AND deleted_at IS NULL
                                               FROM memories WHERE id = fact_id))"""
            ),
            topic=self.topic.digest,
            predicates=list(predicates),
            only=only,
        )
        return [Claim(**row) for row in rows]

    def _reconcile(
        self, claims: Sequence[Claim], only: str | None, unsaved: Collection[UUID] = ()
    ) -> dict[UUID, UUID]:
        stored = self._stored(
            {claim.fact_id for claim in claims if claim.fact_id and only in (None, claim.key)}
        )
        predicates = sorted({claim.predicate for claim in claims})
        runs = [
            run for name in predicates for run in runs_of(each for each in claims if each.predicate == name)
        ]
        known = identified(runs)
        new = [run for run in runs if run not in known and only in (None, run.claims[0].key)]
        ids = known | dict(zip(new, self._create(new, "approved", claims), strict=True))
        self._assign(
            [(claim, ids[run]) for run in ids for claim in run.claims if run in new or not claim.fact_id],
            unsaved,
        )
        cut = {claim.cut_as for claim in claims}
        part_of = {claim.id: fact for run, fact in ids.items() for claim in run.claims}
        # A fact without a run was never true, or has become part of another.
        absorbed = {claim.fact_id: part_of.get(claim.id) for claim in claims}
        spans = {
            fact: Span(row["valid_from"], row["valid_from"], absorbed[fact], fact in cut)
            for fact, row in stored.items()
        }
        wanted = {run: fact for run, fact in ids.items() if fact in stored or run in new}
        for run, fact in wanted.items():
            spans[fact] = Span(run.start, run.end, ids[run.successor] if run.successor else None, fact in cut)
        believe(
            self.tx,
            {
                fact: span
                for fact, span in spans.items()
                if fact not in stored or span != Span.of(stored[fact])
            },
        )
        self._cite(wanted, stored)
        links.add_pairs(
            self.tx, "contradicts", [(ids[a], ids[b]) for a, b in rivals(list(wanted))], by=conflicts.FINDER
        )
        return part_of

    def _stored(self, ids: Collection[UUID]) -> dict[UUID, Row]:
        if not ids:
            return {}
        rows = self.tx.rows(
            Prepared(
                f"""SELECT m.id, m.metadata, m.source_events,
                      {", ".join(f"s.{name}" for name in Span._fields)}
                    FROM unnest(%(ids)s::uuid[]) wanted, {memory_by_id("wanted")},
                         LATERAL (SELECT * FROM fact_spans
                                  WHERE fact_id = m.id AND retired_at IS NULL OFFSET 0) s"""
            ),
            ids=list(ids),
        )
        return {row["id"]: row for row in rows}

    def _create(self, runs: Sequence[Run], status: Status, others: Sequence[Claim] = ()) -> list[UUID]:
        tx, subject = self.tx, self.topic.subject
        # A person's correction of a ticket's fact belongs to the ticket too.
        thread = next((claim.thread for claim in others if claim.thread), None)
        new = [
            NewMemory(
                place=self.topic.place,
                kind="fact",
                memory_type="semantic",
                status=status,
                content=f"{subject} {run.claims[0].predicate.replace('_', ' ')}: {run.claims[0].object}",
                source=run.claims[0].source,
                importance_score=_IMPORTANCE,
                occurred_at=run.start,
                thread=thread,
                metadata=self._metadata(run),
                source_events=events_of(run),
                governance=governing.inherited(tx, run.claims[0].evidence),
            )
            for run in runs
        ]
        ids = [memory.id for memory in store.add(tx, new, by=self.by, priority=self.priority)]
        shared = {
            "workspace_id": tx.workspace_id,
            "topic": self.topic.digest,
            "subject_key": entity_key(subject),
        }
        tx.insert(
            "facts",
            *(
                shared
                | {"memory_id": fact, "predicate": run.claims[0].predicate, "object_key": run.claims[0].key}
                for fact, run in zip(ids, runs, strict=True)
            ),
        )
        return ids

    def _metadata(self, run: Run) -> dict[str, Any]:
        first = run.claims[0]
        return {
            "subject": self.topic.subject,
            "predicate": first.predicate,
            "object": first.object,
            "confidence": max(claim.confidence for claim in run.claims),
            "evidence_excerpt": next((claim.excerpt for claim in run.claims if claim.excerpt), None),
            "cited": len(evidence_of(run)),
        }

    def _assign(self, moves: Sequence[tuple[Claim, UUID]], unsaved: Collection[UUID]) -> None:
        for claim, fact in moves:
            if claim.id not in unsaved:
                self.tx.execute(
                    "UPDATE claims SET fact_id = %(fact)s WHERE id = %(id)s", id=claim.id, fact=fact
                )
            claim.fact_id = fact

    def _cite(self, facts: dict[Run, UUID], stored: dict[UUID, Row]) -> None:
        pairs = []
        for run, fact in facts.items():
            if (row := stored.get(fact)) is not None:
                metadata = self._metadata(run) | {
                    name: row["metadata"][name] for name in ("subject", "object")
                }
                quoted = next((claim for claim in run.claims if claim.excerpt), run.claims[0])
                if quoted is not run.claims[0] and governing.inherited(self.tx, quoted.evidence):
                    metadata["evidence_excerpt"] = None  # The fact has its first claim's governance.
                if (metadata, events_of(run)) == (row["metadata"], row["source_events"]):
                    continue
                store.update(self.tx, fact, metadata=Json(metadata), source_events=events_of(run))
                self.tx.execute(
                    """DELETE FROM links WHERE source_id = %(fact)s AND relation = 'derived_from'
                         AND target_id <> ALL(%(kept)s)""",
                    fact=fact,
                    kept=evidence_of(run),
                )
            pairs += [(fact, each) for each in evidence_of(run)]
        links.add_pairs(self.tx, "derived_from", pairs, by=self.by)

    def _insert(self, claims: Sequence[Claim]) -> None:
        shared = {"workspace_id": self.tx.workspace_id, "topic": self.topic.digest}
        self.tx.insert("claims", *(shared | vars(claim) for claim in claims))
