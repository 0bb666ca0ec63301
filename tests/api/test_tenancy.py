"""What keeps workspaces apart, besides the doors, which `test_permissions.py` tries one by one."""

import uuid

import psycopg
import pytest

from memoryops.core.transaction import Transaction
from memoryops.platform.session import Session
from tests.support.client import ok, refused
from tests.support.workspace import fill_every_table


@pytest.fixture
def other(system):
    return system.anonymous.new_workspace()


@pytest.fixture(params=["ENABLE", "DISABLE"])
def with_and_without_row_level_security(request, system):
    for table in system.tables():
        system.sql(f"ALTER TABLE {table} {request.param} ROW LEVEL SECURITY")


@pytest.mark.usefixtures("with_and_without_row_level_security")
def test_counts_scores_and_neighbours_do_not_move_with_another_workspaces_data(system, team, other):
    texts = ["The launch code word is near.", "The launch is on Monday.", "Lunch is at noon."]
    first, *_ = team.remember_many(texts)
    system.drain()

    def view():
        replies = [
            team.retrieve("launch code word", mode=mode, record_access=False, include_trace=True)
            for mode in ("keyword", "vector", "hybrid")
        ]
        considered = [
            [(each["memory_id"], each["score_breakdown"]) for each in reply["trace"]["candidates"]]
            for reply in replies
        ]
        lists = [
            "/v1/tags",
            "/v1/namespaces",
            "/v1/namespaces/default/duplicates",
            f"/v1/memory/{first}/similar",
        ]
        return considered, team.stats(), [ok(team.get(path))["items"] for path in lists]

    before = view()
    assert [len(candidates) for candidates in before[0]] == [2, 3, 3]
    other.remember_many([{"content": text, "tags": ["theirs"]} for text in texts * 20])
    system.drain()
    assert view() == before
    assert [near["id"] for near in team.remember(texts[0])["near_duplicates"]] == [first]


@pytest.mark.usefixtures("with_and_without_row_level_security")
def test_anothers_memory_cannot_be_corrected_and_anothers_secret_signs_nothing(team, other):
    theirs = other.remember("The limit is 20.")
    refused(team.post("/v1/memory", json={"content": "x", "supersedes": theirs["id"]}), 404, "not_found")
    team.connect_github(webhook_secret="ours")
    other.connect_github(webhook_secret="theirs")
    ok(team.deliver("ping", {}, secret="ours"))
    refused(other.deliver("ping", {}, secret="ours"), 401, "unauthorized")


def test_a_request_may_name_its_own_workspace(team):
    assert team.remember("Mine.", workspace_id=team.workspace_id)["workspace_id"] == team.workspace_id


def test_row_level_security_holds_for_a_query_that_forgets_the_workspace(system, team, other):
    fill_every_table(system, team, "aardvark")
    fill_every_table(system, other, "zeppelin")
    ours, theirs = (uuid.UUID(each.workspace_id) for each in (team, other))
    for table in system.tables():
        with Transaction(system.services, ours) as tx:
            assert tx.column(f"SELECT DISTINCT workspace_id FROM {table}") == [ours], table
        with Session(system.services.database, None) as session:
            assert session.rows(f"SELECT * FROM {table}") == [], table
    with pytest.raises(psycopg.errors.InsufficientPrivilege), Transaction(system.services, ours) as tx:
        tx.execute("INSERT INTO namespaces VALUES (%(theirs)s, 'planted', %(now)s)", theirs=theirs)
