"""The tools of the set `governance`."""

from pydantic import Field

from memoryops.core.fields import Label, Moment, UpperMoment
from memoryops.core.paging import Cursor, Page
from memoryops.domain.refs import IdOrRef
from memoryops.erasure import erase
from memoryops.erasure.receipts import Receipt
from memoryops.governance import anchors, audit
from memoryops.governance.anchors import Anchor, Target
from memoryops.governance.audit import AuditEntry, Verification
from memoryops.memories import assets
from memoryops.memories.assets import AssetStatus
from memoryops_functions.rpc.reading_tools import Paged
from memoryops_functions.rpc.tools import Arguments, Door, tool


class AuditQuery(Paged):
    actor: Label | None = None
    action: Label | None = Field(None, description="Such as memory.create")
    target_id: Label | None = Field(None, description="Such as a memory's id or ref")
    since: Moment | None = None
    until: UpperMoment | None = None


class Verifying(Arguments):
    after: Cursor | None = None


class Erasing(Arguments):
    memory_ids: list[IdOrRef] | None = None
    user_id: Label | None = None
    actor: Label | None = None
    confirm: erase.Accounts | None = None
    leave_out: erase.Accounts | None = None
    legal_basis: Label
    dry_run: bool = True


class Wrapping(Arguments):
    memory_id: IdOrRef


class Anchoring(Arguments):
    ual: Label
    target: Target = "local"


@tool(audit.list_entries, "reads")
def audit_log(door: Door, asked: AuditQuery) -> Page[AuditEntry]:
    """See who read or changed what, newest first. For more, pass next_cursor as after."""
    return door.call(audit.list_entries, asked.given())


@tool(audit.verify, "reads")
def audit_verify(door: Door, asked: Verifying) -> Verification:
    """Check that nobody has changed the audit log. While there is a next_cursor, call again with it as
    after. If verified is false, tell a person the first_broken_seq."""
    return door.call(audit.verify, asked.given())


@tool(erase.erase, "destroys")
def memory_erase(door: Door, asked: Erasing) -> Receipt:
    """Erase memories or a person for good, only when a person asks for that; otherwise use memory_forget.
    It previews by default. Show the accounts and counts, and let the person say which doubtful accounts to
    confirm. Once they agree call again with dry_run false, and pass on what is unreached. Only a person can
    lift a legal hold."""
    return door.call(erase.erase, asked.given())


@tool(assets.create, "adds")
def asset_wrap(door: Door, asked: Wrapping) -> AssetStatus:
    """Give a memory hashes and a lasting name, its ual, when it must be provable later."""
    return AssetStatus(**vars(door.call(assets.create, asked.given())))


@tool(anchors.create, "adds")
def asset_anchor(door: Door, asked: Anchoring) -> Anchor:
    """Verify an asset from asset_wrap, and sign its hashes. A conflict means that it was tampered with."""
    if door.caller.has_role(anchors.create.role):
        door.call(assets.verify, {"ual": asked.ual})
    return door.call(anchors.create, asked.given())
