"""Audit, history, erasure, policy, assets, and export and import."""

from memoryops.erasure import erase, receipts
from memoryops.governance import anchors, approvals, audit, history
from memoryops.memories import assets
from memoryops.portability import exporting, importing
from memoryops_functions import topology
from memoryops_functions.http.api import Api

api = Api(
    topology.GOVERNANCE,
    audit.list_entries,
    audit.verify,
    audit.head,
    audit.replay,
    exporting.export,
    importing.import_lines,
    history.list_history,
    history.record,
    history.stats,
    erase.erase,
    receipts.list_receipts,
    approvals.build,
    approvals.create,
    approvals.list_approvals,
    approvals.revoke,
    assets.create,
    assets.get,
    assets.status,
    assets.verify,
    anchors.create,
    anchors.list_anchors,
)
handler = api.handler
