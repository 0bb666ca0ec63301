"""What a write and its jobs cost, counted in rows. Their time is measured in bench/."""

import pytest

from tests.support import github
from tests.support.client import ok
from tests.support.costs import reads, sentences

STORED = 150


def comment(team, number):
    made = github.comment(f"Comment {number}", id=number)
    ok(team.deliver("issue_comment", github.event("created", issue=github.issue(), comment=made)), 202)


def write(system, team, number):
    memory = team.remember(f"The kitten unplugged printer OPS-{number}")
    ok(team.patch(f"/v1/memory/{memory['id']}", json={"content": f"It was the dog, says OPS-{number}"}))
    team.memory(memory["id"])
    comment(team, number)
    team.retrieve("dog", mode="keyword", limit=3)
    system.drain()


@pytest.mark.parametrize("statistics", ["none", "of a small table", "of another workspace"])
def test_a_write_reads_neither_the_workspace_nor_its_backlog(system, team, statistics):
    team.connect_github(namespace="events")
    if statistics == "of another workspace":
        system.anonymous.new_workspace().remember_many(sentences(300))
    write(system, team, 1)
    if statistics != "none":
        system.sql("ANALYZE")
    for number in range(2, 9):  # Enough for the server to settle on its plans.
        write(system, team, number)
    for number in range(STORED):
        comment(team, 100 + number)
    team.remember_many(
        [{"content": text, "namespace": "other", "check_duplicates": False} for text in sentences(STORED)]
    )
    system.drain()
    system.sql(
        f"""INSERT INTO jobs (id, workspace_id, kind, priority, created_at, resend_at)
            SELECT gen_random_uuid(), '{team.workspace_id}', 'embed_memory', 'bulk', now(), now()
            FROM generate_series(1, {STORED})"""
    )

    before = reads(system, team)
    write(system, team, 9)
    read = {
        name: row["idx_tup_read"] - before[name]["idx_tup_read"] for name, row in reads(system, team).items()
    }

    assert read["memories_pkey"] > 0
    del read["passages_scanned"]  # Counted on each write, and never more than 2,000.
    assert {name: rows for name, rows in read.items() if rows >= STORED} == {}
