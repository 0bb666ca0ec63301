import json
import re
import uuid

import psycopg
import pytest

from memoryops.core.transaction import transaction
from memoryops.platform.session import Session
from memoryops_functions import topology
from tests.support import github, slack
from tests.support.client import ME, ok, refused
from tests.support.system import FaultyEmbedder

ROUTES = [route for function in topology.FUNCTIONS for route in function.routes if "api_key" in route.auth]
NOTE = {"content": "The launch code word is marker.", "tags": ["shared-tag"]}
BODIES = {
    "retrieval.retrieve": {"query": "launch code word", "include_trace": True},
    "retrieval.search": {"query": "launch code word"},
    "memory.create": NOTE,
    "memory.batch": {"items": [NOTE]},
    "memory.edit": {"pinned": True},
    "memory.feedback": {"query_id": "{query_id}", "rating": 1},
    "memory.bulk": {"action": "pin", "ids": ["{id}"]},
    "memory.merge": {"source_ids": ["{id}", "{target_id}"], "content": "merged"},
    "memory.generalize": {"source_ids": ["{id}", "{target_id}"], "content": "general"},
    "link.create": {"target_id": "{target_id}"},
    "namespace.create": {"name": "another"},
    "document.save": {"content": "# Launch"},
    "fact.create": {
        "subject": "launch",
        "predicate": "status",
        "object": "on",
        "derived_from": ["{target_id}"],
    },
    "entity.create": {"name": "Launch", "aliases": ["liftoff"]},
    "entity.merge": {"target_id": "{other_entity}"},
    "cognitive.create": {"type": "belief", "content": "We launch."},
    "draft.reject": {"reason": "wrong"},
    "contradiction.resolve": {"keep": "both"},
    "workspace.configure": {"purge_after_days": 3},
    "workspace.delete": {"name": "team"},
    "event.backfill": {"items": [github.issue(number=70)]},
    "integration.rotate": {"webhook_secret": "new"},
    "workspace.import": NOTE,
    "history.record": {"operation": "ADD"},
    "erasure.erase": {"memory_ids": ["{target_id}"], "actor": "sender", "legal_basis": "asked"},
    "approval.create": {"data_class": "phi"},
    "asset.create": {"memory_id": "{id}"},
    "key.create": {"name": "another"},
    "integration.create": {"source": "github", "webhook_secret": "s"},
}


def populate(system, marker):
    """A workspace with a row in every table, and the ids that routes take."""
    team = system.anonymous.new_workspace()
    team.connect_github(webhook_secret=marker)
    ok(team.deliver("issues", github.event("opened", issue=github.issue(body=marker)), secret=marker))
    memory = ok(team.post("/v1/memory", json=NOTE, headers={"Idempotency-Key": marker}))
    ok(team.patch(f"/v1/memory/{memory['id']}", json={"content": f"The launch code word is {marker}."}))
    team.connect("slack")
    for said in (
        slack.reaction(),
        slack.deletion(),
        {"type": "team_join", "user": {"id": "U1", "name": marker}},
    ):
        slack.deliver(team, said)
    ok(team.deliver("issues", github.event("deleted", issue=github.issue(number=99)), secret=marker))
    refused(team.deliver("ping", {}, secret="wrong"), 401, "unauthorized")
    team.remember_many([f"poison {marker}"])
    target, _ = team.remember_many([{"content": marker}, {"content": marker, "namespace": marker}])
    link = ok(team.post(f"/v1/memory/{memory['id']}/links", json={"target_id": target}))
    team.save(f"{marker}.md", f"# Launch\n\n{marker}")
    system.drain()
    team.ids = {
        "workspace_id": team.workspace_id,
        "id": memory["id"],
        "query_id": team.search(marker)["query_id"],
        "key_id": team.new_key(name=marker).key_id,
        "job_id": ok(team.get(f"{ME}/dlq"))["items"][0]["job_id"],
        "source": "github",
        "target_id": target,
        "link_id": link["id"],
        "name": marker,
        "path": f"{marker}.md",
    }
    ok(team.post(f"/v1/memory/{target}/feedback", json={"query_id": team.ids["query_id"], "rating": 1}))
    entities = [ok(team.post("/v1/entities", json={"name": name}))["id"] for name in (marker, "Launch")]
    facts = [team.state("launch", "status", value, valid_from="2026-01-01")["id"] for value in ("on", marker)]
    drafts = [team.state(marker, "is", value, status="draft")["id"] for value in ("wrong", "right")]
    ok(team.post(f"/v1/drafts/{drafts[0]}/reject", json={"reason": marker}))
    team.ids["other_entity"] = entities[1]
    team.ids["by_kind"] = {
        "fact": facts[1],
        "entity": entities[0],
        "cognitive": ok(team.post("/v1/cognitive", json={"type": "belief", "content": marker}))["id"],
        "draft": drafts[1],
        "contradiction": team.every("/v1/contradictions")[0]["id"],
    }
    team.ids["by_kind"]["audit"] = team.ids["query_id"]
    team.ids["approval_id"] = ok(team.post("/v1/governance/approvals", json={"data_class": marker}))["id"]
    team.ids["ual"] = team.anchor(memory["id"])["proof"]["statement"]["ual"]
    team.erase(memory_ids=team.remember_many([f"erased {marker}"]))
    system.sql("INSERT INTO tombstones VALUES (%s, '', NULL, '{}')", team.workspace_id)
    team.marker = marker
    system.sql("INSERT INTO search_indexes VALUES (%s)", team.workspace_id)
    return team


@pytest.fixture
def teams(system, embedder):
    system.swap(embedder=FaultyEmbedder(embedder, "poison"))
    return populate(system, "aardvark"), populate(system, "zeppelin")


@pytest.fixture(params=["with row-level security", "by the queries alone"])
def either_guard(request, system):
    if request.param == "by the queries alone":
        for table in system.tables():
            system.sql(f"ALTER TABLE {table} DISABLE ROW LEVEL SECURITY")


def ids_for(team, route):
    return team.ids | {"id": team.ids["by_kind"].get(route.endpoint.partition(".")[0], team.ids["id"])}


def call(client, route, ids, **extra):
    def filled(text):
        return re.sub(r"{(\w+)\+?}", lambda name: str(ids[name[1]]), text)

    body = json.loads(filled(json.dumps(BODIES.get(route.endpoint, {})))) | extra
    return client.request(route.method, filled(route.path), json=body or None)


def snapshot(system, team):
    query = "SELECT t::text AS row FROM {} t WHERE workspace_id = %s ORDER BY 1"
    # Anybody's bad signature is counted, since that is how a wrong secret shows.
    tables = system.tables() - {"refusals"}
    return {table: system.sql(query.format(table), team.workspace_id) for table in tables}


@pytest.mark.usefixtures("either_guard")
def test_interleaved_workspaces_see_nothing_of_each_other_on_any_route(system, teams):
    last = ["memory.merge", "erasure.erase", "workspace.delete"]
    ordered = sorted(
        ROUTES, key=lambda route: ([route.endpoint == name for name in last[::-1]], route.method == "DELETE")
    )
    for route in ordered:
        for team, other in (teams, teams[::-1]):
            untouched = snapshot(system, other)
            response = call(team, route, ids_for(team, route))
            assert response.status_code in (200, 201, 202, 204, 404, 409, 422), (route, response.text)
            assert snapshot(system, other) == untouched, route
            theirs = set(re.findall(r"[0-9a-f]{8}-[0-9a-f-]{27}", str(untouched))) | {other.marker}
            assert not [value for value in theirs if value in response.text], route


@pytest.mark.usefixtures("either_guard")
def test_counts_and_scores_do_not_move_with_a_neighbours_data(system, teams):
    team, other = teams

    def view():
        hits = team.retrieve("launch code word", record_access=False)["memories"]
        return team.stats(), [(hit["id"], hit["score_breakdown"]) for hit in hits]

    before = view()
    other.remember_many(["launch code word"] * 30)
    system.drain()
    assert view() == before


@pytest.mark.usefixtures("either_guard")
def test_anothers_id_is_answered_as_an_absent_one(system, teams):
    team, other = teams
    untouched = snapshot(system, other)
    for route in ROUTES:
        for name in set(route.parameters) - ({"path"} if route.method == "PUT" else {"source"}):
            theirs = refused(
                call(team, route, team.ids | {name: ids_for(other, route)[name]}), 404, "not_found"
            )
            assert theirs == refused(call(team, route, team.ids | {name: uuid.uuid4()}), 404, "not_found")
        refused(call(team, route, team.ids, workspace_id=other.workspace_id), 404, "not_found")
    refused(team.post("/v1/memory", json=NOTE | {"supersedes": other.ids["id"]}), 404, "not_found")
    refused(other.deliver("ping", {}, secret=team.marker), 401, "unauthorized")
    assert snapshot(system, other) == untouched
    team.remember("its own id is accepted", workspace_id=team.workspace_id)


def test_row_level_security_holds_for_a_query_that_forgets_the_workspace(system, teams):
    team, other = (uuid.UUID(each.workspace_id) for each in teams)
    for table in system.tables():
        with transaction(system.services, team) as tx:
            assert tx.column(f"SELECT DISTINCT workspace_id FROM {table}") == [team], table
        with system.services.database.begin(None) as connection:
            assert Session(connection).rows(f"SELECT * FROM {table}") == [], table
    with pytest.raises(psycopg.errors.InsufficientPrivilege), transaction(system.services, team) as tx:
        tx.insert("namespaces", {"workspace_id": other, "name": "planted", "created_at": tx.now})
