"""The line of an anchor in an export."""

from memoryops.core.fields import Count, Id, Moment
from memoryops.governance.anchors import AnchorProof, Target
from memoryops.memories.lines import OfMemory


class AnchorLine(OfMemory):
    table = "anchors"
    order = ("memory_id", "id")
    fits = "EXISTS (SELECT FROM assets WHERE (memory_id, asset_version) = (t.memory_id, t.asset_version))"
    at_once = 20

    id: Id
    asset_version: Count
    target: Target
    location: str | None
    proof: AnchorProof
    anchored_at: Moment
