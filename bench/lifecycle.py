"""The nightly passes, on the workspace that `bench.scale` grows."""

import time

from memoryops.core.fields import MAX_BATCH
from tests.support.client import ME

COLUMNS = ("Memories", "Decay, s", "Pruned", "Clustering, s", "Merges", "Clustering, ms per memory")


def notes_of(texts):
    """One in ten is important enough to be clustered, and one in a hundred repeats the last of those."""
    return [
        {
            "content": texts[number - (number % 100 == 1)],
            "importance_score": 0.9 if number % 10 == 0 or number % 100 == 1 else 0.5,
        }
        for number in range(len(texts))
    ]


def passes(runtime):
    """Before the decay, a tenth are made old enough to be pruned."""
    team = runtime.team
    team.configure(pruning_enabled=True)
    size = team.stats()["memories"]
    clustering, merges = _timed(team, "promote"), size - team.stats()["memories"]
    with runtime.database() as database:
        database.execute(
            """UPDATE memories SET created_at = now() - interval '90 days', last_accessed_at = NULL
               WHERE id IN (SELECT id FROM memories WHERE importance_score = 0.5
               ORDER BY md5(id::text) LIMIT %s)""",
            [size // 10],
        )
    decay, pruned = _timed(team, "decay"), size - merges - team.stats()["memories"]
    return [
        f"{size:,}",
        f"{decay:.1f}",
        f"{pruned:,}",
        f"{clustering:.0f}",
        f"{merges:,}",
        f"{1000 * clustering / size:.2f}",
    ]


def _timed(team, name):
    began = time.perf_counter()
    team.run(name)
    while team.every(f"{ME}/jobs", kind=name):
        time.sleep(0.2)
    return time.perf_counter() - began


def undo(team):
    """So that the next size is a whole one."""
    for merge in team.every("/v1/memory", kinds="merge"):
        team.act(merge["id"], "unmerge")
    pruned = [each["id"] for each in team.every("/v1/memory", deleted=True, kinds="note")]
    for start in range(0, len(pruned), MAX_BATCH):
        team.bulk("restore", pruned[start : start + MAX_BATCH])
