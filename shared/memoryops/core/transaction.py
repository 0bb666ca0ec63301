"""The unit of work that a use case is given."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from memoryops.ledger.entries import Subject
from memoryops.platform import telemetry
from memoryops.platform.queue import Priority
from memoryops.platform.services import Services
from memoryops.platform.session import Connection, Session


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
        super().__init__(connection, workspace_id=workspace_id, now=self.now)


@contextmanager
def transaction(services: Services, workspace_id: UUID, *, durable: bool = True) -> Iterator[Transaction]:
    with services.database.begin(workspace_id, durable=durable) as connection:
        tx = Transaction(connection, services, workspace_id)
        yield tx
    for (priority, delay_seconds), bodies in tx.outbox.items():
        dispatch(services, priority, bodies, delay_seconds)


def dispatch(services: Services, priority: Priority, bodies: list[str], delay_seconds: int = 0) -> None:
    try:
        services.queue.send(priority, bodies, delay_seconds)
    except Exception as error:
        telemetry.log_failure("Jobs were stored but not sent; the sweep will send them", error)
