"""Gives every operation its ledger entry, whether it succeeds or fails."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from memoryops.core.caller import Caller
from memoryops.core.models import REQUEST_SECONDS, Models
from memoryops.core.schema import Request
from memoryops.core.transaction import Transaction, transaction
from memoryops.ledger import entries
from memoryops.ledger.entries import Entry, Verb
from memoryops.platform import telemetry
from memoryops.platform.database import DatabaseDown
from memoryops.platform.errors import public
from memoryops.platform.services import Services
from memoryops.platform.session import LockMode


class Audit:
    def __init__(self, services: Services, caller: Caller, action: str, verb: Verb) -> None:
        self._services = services
        self._caller = caller
        self._action = action
        self._verb = verb
        self._watch = telemetry.Stopwatch()
        self.request: Request | None = None
        """Once it has been read, so that a failure's entry can say what was asked."""

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        """Wraps the whole operation, guards included. A failure is recorded after its rollback."""
        try:
            yield
        except DatabaseDown:
            raise
        except Exception as error:
            self.record_failure(error)
            raise

    @contextmanager
    def transaction(self, write_lock: LockMode | None) -> Iterator[Transaction]:
        """The operation's work and its entry commit together, or not at all."""
        with transaction(self._services, self._caller.workspace_id, write_lock=write_lock) as tx:
            tx.models = Models(self._services, self._caller.setup, REQUEST_SECONDS)
            yield tx
            self.record(tx)

    def record_failure(self, error: Exception) -> None:
        try:
            with transaction(self._services, self._caller.workspace_id) as tx:
                tx.subject = self.request.as_subject() if self.request else tx.subject
                self.record(tx, error=public(error).code)
        except Exception as second:
            telemetry.log_failure("A failure could not be recorded in the ledger", second)

    def record(self, tx: Transaction, error: str | None = None) -> None:
        entries.append(tx, self.entry(tx, error))

    def entry(self, tx: Transaction, error: str | None = None) -> Entry:
        subject = tx.subject
        if bound_user := self._caller.reach.user_id:
            subject = replace(subject, user_id=subject.user_id or bound_user)
        entry = Entry(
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
        return replace(entry, **tx.reported) if tx.reported else entry
