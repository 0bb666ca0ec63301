"""Reading workspaces, for the use cases and the background work that need one."""

from uuid import UUID

from memoryops.core.caller import Caller, Origin
from memoryops.core.models import Setup
from memoryops.core.transaction import Transaction
from memoryops.platform.errors import NotFound
from memoryops.platform.services import Services
from memoryops.platform.session import Prepared, Row, Session

_LIVE = "workspaces WHERE workspace_id = %(workspace_id)s AND deleted_at IS NULL"


def workspace_ids(services: Services) -> list[UUID]:
    """Deleted ones too, until they are purged."""
    with services.database.begin(None) as connection:
        return Session(connection).column("SELECT workspace_ids()")


def find_workspace(tx: Transaction) -> Row | None:
    return tx.first(f"SELECT * FROM {_LIVE}")


def live_workspace(tx: Transaction) -> Row:
    workspace = find_workspace(tx)
    if workspace is None:
        raise NotFound("workspace")
    return workspace


def keyless_caller(tx: Transaction, actor: str, origin: Origin) -> Caller | None:
    """A webhook or a job acting in this workspace. None if there is no such workspace."""
    workspace = tx.first(Prepared(f"SELECT config, outgoing_embedding FROM {_LIVE}"))
    if workspace is None:
        return None
    return Caller(tx.workspace_id, actor, "writer", origin, Setup.of(workspace))
