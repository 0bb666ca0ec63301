"""Storing, reading and editing memories."""

from memoryops.ingest.backfill import backfill
from memoryops.memories import edits, notes, reads, versions
from memoryops_functions import topology
from memoryops_functions.http.api import Api

api = Api(
    topology.MEMORY,
    notes.create,
    notes.create_many,
    backfill,
    reads.get,
    reads.list_memories,
    edits.edit,
    edits.delete,
    versions.history,
)
handler = api.handler
