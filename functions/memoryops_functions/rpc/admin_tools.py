"""The tools of the set `admin`."""

from memoryops.core.fields import Label, Namespace
from memoryops.lifecycle import namespace_removal
from memoryops.lifecycle.namespace_removal import DeletedNamespace
from memoryops.memories import namespaces
from memoryops.memories.namespaces import NamespaceCounts
from memoryops.workspaces import health, management, stats
from memoryops.workspaces.health import Readiness
from memoryops.workspaces.stats import Stats
from memoryops_functions.rpc.tools import Arguments, Door, tool


class Creating(Arguments):
    name: Namespace
    description: Label | None = None


class Deleting(Arguments):
    name: Namespace
    force: bool = False


@tool(namespaces.create, "adds")
def namespace_create(door: Door, asked: Creating) -> NamespaceCounts:
    """Create a namespace, to keep a project's memories apart. A conflict means that it exists: use it."""
    return door.call(namespaces.create, asked.given())


@tool(namespace_removal.delete, "destroys")
def namespace_delete(door: Door, asked: Deleting) -> DeletedNamespace:
    """Delete a namespace. One that is not empty needs force and an admin key: ask a person first."""
    return door.call(namespace_removal.delete, asked.given())


@tool(stats.stats, "reads")
def workspace_stats(door: Door, asked: Arguments) -> Stats:
    """Count memories, drafts and jobs. While pending_jobs is above 0, some are found only by keyword."""
    return door.call(stats.stats, {})


@tool(management.get, "reads")
def health_check(door: Door, asked: Arguments) -> Readiness:
    """When other tools fail, see whether the database, the queue and the index answer."""
    return health.readiness(door.services)
