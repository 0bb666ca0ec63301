"""The unit of work that a use case is given."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any
from uuid import UUID

from memoryops.core.models import JOB_SECONDS, Models, Setup
from memoryops.core.policy import Policy
from memoryops.ledger.entries import Subject
from memoryops.platform import telemetry
from memoryops.platform.queue import Priority
from memoryops.platform.services import Services
from memoryops.platform.session import Connection, LockMode, Prepared, Session


class Transaction(Session):
    """SQL in one workspace. `%(workspace_id)s` and `%(now)s` are bound in every statement."""

    def __init__(self, connection: Connection, services: Services, workspace_id: UUID) -> None:
        self.services = services
        self.workspace_id = workspace_id
        self.now = services.clock()
        self.subject = Subject()
        """Set by the use case: what the operation's ledger entry is about."""
        self.outbox: defaultdict[tuple[Priority, int], list[str]] = defaultdict(list)
        """Messages to send after the commit, by priority and delay."""
        self.after_commit: list[Callable[[], None]] = []
        self.reported: dict[str, Any] = {}
        """Fields of the ledger entry that a client gave for an operation of its own."""
        super().__init__(connection, workspace_id=workspace_id, now=self.now, is_read=False)
        self.police(None)

    def mark_as_read(self) -> None:
        """From here on, the visibility rule hides what is past its retention, even with no policy."""
        self._always_bound["is_read"] = True

    def police(self, policy: Policy | None) -> None:
        """From here on, the visibility rule hides what this policy denies."""
        self.policy = policy
        self._always_bound |= {
            f"policy_{name}": policy and getattr(policy, name) for name in ("mode", "purpose", "jurisdiction")
        }

    @contextmanager
    def policed(self, policy: Policy | None) -> Iterator[None]:
        before = self.policy
        self.police(policy)
        try:
            yield
        finally:
            self.police(before)

    @cached_property
    def models(self) -> Models:
        """A request sets this from its caller. A job reads it here."""
        row = self.first(
            Prepared(
                "SELECT config, outgoing_embedding FROM workspaces WHERE workspace_id = %(workspace_id)s"
            )
        )
        return Models(self.services, Setup.of(row) if row else Setup(), JOB_SECONDS)


@contextmanager
def transaction(
    services: Services, workspace_id: UUID, *, durable: bool = True, write_lock: LockMode | None = None
) -> Iterator[Transaction]:
    with services.database.begin(workspace_id, durable=durable, write_lock=write_lock) as connection:
        tx = Transaction(connection, services, workspace_id)
        yield tx
    for (priority, delay_seconds), bodies in tx.outbox.items():
        dispatch(services, priority, bodies, delay_seconds)
    for step in tx.after_commit:
        step()


def dispatch(services: Services, priority: Priority, bodies: list[str], delay_seconds: int = 0) -> None:
    try:
        services.queue.send(priority, bodies, delay_seconds)
    except Exception as error:
        telemetry.log_failure("Jobs were stored but not sent; the sweep will send them", error)
