"""The tables of approvals and anchors."""

from memoryops.governance.lines import AnchorLine
from memoryops.platform.tables import NOTHING_PERSONAL, OF_THIS_INSTALLATION, WITH_ITS_MEMORY, Table

TABLES = [
    Table("approvals", NOTHING_PERSONAL, OF_THIS_INSTALLATION),
    Table("anchors", WITH_ITS_MEMORY, {"anchor": AnchorLine}),
]
