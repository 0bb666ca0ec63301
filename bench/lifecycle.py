"""The passes on one workspace as it grows to 100,000 memories: `python -m bench.lifecycle SET...`.

The texts are those of `bench.scale`. One memory in ten is important enough to be clustered, and one in a
hundred repeats the last of those. Before each decay pass, a tenth are made old enough to be pruned.
"""

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from bench.scale import UNLIMITED, texts_of
from bench.tables import table
from memoryops.core.fields import MAX_BATCH
from memoryops_cli.evaluation.sets import read_cases
from tests.support.client import ME
from tests.support.runtime import Runtime

SIZES = (12_500, 25_000, 50_000, 100_000)
COLUMNS = ("Memories", "Decay, s", "Pruned", "Clustering, s", "Merges", "Clustering, ms per memory")


def main(files):
    texts = texts_of([case for file in files for case in read_cases(file)], SIZES[-1])
    notes = [
        {
            "content": texts[number - (number % 100 == 1)],
            "importance_score": 0.9 if number % 10 == 0 or number % 100 == 1 else 0.5,
        }
        for number in range(len(texts))
    ]
    with tempfile.TemporaryDirectory() as folder, Runtime(Path(folder), **UNLIMITED) as runtime:
        print(table(COLUMNS, [_grow(runtime, notes[start:size]) for start, size in pairwise((0, *SIZES))]))


def _grow(runtime, notes):
    team = runtime.team
    for start in range(0, len(notes), MAX_BATCH):
        team.remember_many(notes[start : start + MAX_BATCH])
    _wait(team)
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
    _undo(team)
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


def _undo(team):
    """So that the next size is a whole one."""
    for merge in team.every("/v1/memory", kinds="merge"):
        team.act(merge["id"], "unmerge")
    pruned = [each["id"] for each in team.every("/v1/memory", deleted=True, kinds="note")]
    for start in range(0, len(pruned), MAX_BATCH):
        team.bulk("restore", pruned[start : start + MAX_BATCH])


def _wait(team):
    while team.stats()["pending_jobs"]:
        time.sleep(2)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
