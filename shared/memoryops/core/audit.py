"""Gives every operation its ledger entry, whether it succeeds or fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from memoryops.core.caller import Caller
from memoryops.core.schema import Request
from memoryops.core.transaction import Transaction
from memoryops.ledger import entries
from memoryops.ledger.entries import LedgerEntry, Subject, Verb
from memoryops.platform import telemetry
from memoryops.platform.database import DatabaseDown
from memoryops.platform.errors import public
from memoryops.platform.services import Services


class Audit:
    """Make it as the operation starts, since it also measures the duration."""

    def __init__(self, caller: Caller, action: str, verb: Verb) -> None:
        self._caller = caller
        self._action = action
        self._verb = verb
        self._watch = telemetry.Stopwatch()
        self.request: Request | None = None
        """Once it has been read, so that a failure's entry can say what was asked."""

    def record(self, tx: Transaction, subject: Subject, error: str | None = None) -> None:
        """The entry commits with the work, or not at all."""
        entries.append(tx, self.entry(tx, subject, error))

    @contextmanager
    def recording_failure(self, services: Services) -> Iterator[None]:
        """Wraps the whole operation, guards included. A failure is recorded after its rollback."""
        try:
            yield
        except DatabaseDown:
            raise
        except Exception as error:
            self.record_failure(services, error)
            raise

    def record_failure(self, services: Services, error: Exception) -> None:
        try:
            with Transaction(services, self._caller.workspace_id) as tx:
                self.record(tx, self.request.as_subject() if self.request else Subject(), public(error).code)
        except Exception as second:
            telemetry.log_failure("A failure could not be recorded in the ledger", second)

    def entry(self, tx: Transaction, subject: Subject, error: str | None = None) -> LedgerEntry:
        if bound_user := self._caller.reach.user_id:
            subject = replace(subject, user_id=subject.user_id or bound_user)
        entry = LedgerEntry(
            workspace_id=tx.workspace_id,
            actor=self._caller.actor,
            action=self._action,
            verb=self._verb,
            subject=subject,
            request_id=self._caller.origin.request_id,
            session_id=self._caller.origin.session_id,
            occurred_at=tx.now,
            duration_ms=self._watch.elapsed_ms,
            error=error,
        )
        return replace(entry, **subject.reported) if subject.reported else entry
