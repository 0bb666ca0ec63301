"""Screens events against what the database knows, and acts on the verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from memoryops.core.transaction import Transaction
from memoryops.ingest import deletions, places
from memoryops.ingest.directory import Directory
from memoryops.ingest.effects import Deletion, Naming, Place, ThreadDeletion
from memoryops.ingest.payload import Json
from memoryops.ingest.screening import Screen, Verdict
from memoryops.ingest.sources import SOURCES
from memoryops.workspaces.integrations import Rules


@dataclass(frozen=True)
class Intake:
    tx: Transaction
    source: str
    namespace: str
    rules: Rules

    @cached_property
    def screen(self) -> Screen:
        return Screen(
            SOURCES[self.source],
            self.rules,
            self._directory.name_of,
            partial(places.recall, self.tx, self.source),
        )

    def admit(self, event_type: str, payload: Json) -> Verdict:
        """For an event that has just arrived."""
        verdict = self.screen.judge(event_type, payload)
        self.carry_out(verdict)
        return verdict

    def carry_out(self, verdict: Verdict) -> None:
        for place, had in places.remember(self.tx, self.source, verdict):
            if place.access == "open":
                deletions.read_again(self.tx, deletions.held_by(self.tx, self.source, place))
            elif place.access == "deleted" or (had == "open" and not self.rules.private):
                deletions.withdraw(self.tx, self.source, place)
        for effect in verdict.effects:
            match effect:
                case Naming():
                    self._directory.enter(effect)
                case Deletion():
                    deletions.delete_record(self.tx, self.source, effect)
                case ThreadDeletion():
                    deletions.delete_thread(self.tx, self.source, effect)

    def still_allows(self, event_type: str, payload: Json) -> bool:
        """For a stored event: the filters may have changed since, or its place may have become private."""

        def recall(ids: Sequence[str]) -> Mapping[str, Place]:
            for each in ids:
                self.tx.lock_shared(places.lock_name(self.source, each))
            return self.screen.recall(ids)

        return replace(self.screen, recall=recall).judge(event_type, payload).reason is None

    @property
    def _directory(self) -> Directory:
        return Directory(self.tx, self.source, self.namespace)
