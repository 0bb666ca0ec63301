"""Lists, filters on tickets, several namespaces, notices, and what a context spends its tokens on."""

import uuid

import pytest

from memoryops.platform.ids import ref_of
from tests.support import jira, linear, mcp
from tests.support.client import invalid, ok, refused


def open_ticket(team, number, summary, status, priority, category="new", **fields):
    state = {"status": {"name": status, "statusCategory": {"key": category}}, "priority": {"name": priority}}
    issue = jira.issue(
        f"OPS-{number}", summary=summary, created=f"2026-03-0{number}T10:00:00Z", **state, **fields
    )
    jira.deliver(team, jira.event("jira:issue_created", issue=issue))


@pytest.fixture
def tracker(system, team):
    team.connect("jira")
    open_ticket(team, 1, "Invoices are sent twice", "Open", "Blocker", assignee={"displayName": "Asha Rao"})
    open_ticket(team, 2, "The export hangs", "Triage", "Blocker")
    open_ticket(team, 3, "Invoices lack a logo", "Shipped", "Blocker", category="done")
    open_ticket(team, 4, "A typo in the footer", "Open", "Minor")
    system.drain()
    return team


def keys(reply):
    return [each["ticket"]["key"] for each in reply.get("memories") or reply.get("results") or []]


def commit(number, subject, day, **fields):
    author = {"name": "Ines", "email": "ines@example.org"}
    return {
        "id": f"{number}a" * 20,
        "message": subject,
        "timestamp": f"{day}T12:00:00Z",
        "author": author,
    } | fields


def test_a_state_alone_lists_each_ticket_in_a_line_with_the_total(tracker):
    reply = tracker.retrieve("Which blockers are still open?")
    assert [line.partition("] ")[2] or line for line in reply["context"].splitlines()] == [
        "> OPS-2: The export hangs (Triage; Blocker)",
        "> OPS-1: Invoices are sent twice (Open; Blocker; assigned to Asha Rao)",
        "(2 of 2)",
    ]
    assert reply["read_as"] == {
        "sort": "newest",
        "filters": {"facts": {"priority": ["Blocker"]}, "open": True},
    }
    cut = tracker.search("open tickets", limit=1)
    assert (keys(cut), cut["matches"], cut["notice"].startswith("3 match")) == (["OPS-4"], 3, True)


def test_stated_filters_and_sorts_win_over_the_words(tracker):
    assert keys(tracker.retrieve("open blockers", filters={"open": False})) == ["OPS-3"]
    assert keys(tracker.retrieve("open blockers", filters={"facts": {"Priority": ["minor"]}})) == ["OPS-4"]
    assert keys(tracker.retrieve("tickets", filters={"open": True}, sort="oldest")) == [
        "OPS-1",
        "OPS-2",
        "OPS-4",
    ]
    assert set(keys(tracker.retrieve("invoices", filters={"open": True}))) == {"OPS-1"}
    assert set(keys(tracker.retrieve("open tickets about invoices"))) == {"OPS-1"}


def test_a_state_is_the_current_one_or_that_of_the_time_asked(system, tracker):
    jira.deliver(tracker, jira.update("status", "Open", "Done", minute=10**5, key="OPS-1"))
    assert keys(tracker.retrieve("open blockers")) == ["OPS-2"]
    assert keys(tracker.retrieve("open blockers", as_of="2026-03-05")) == ["OPS-2", "OPS-1"]


def test_linears_own_name_for_done_is_closed(team):
    team.connect("linear")
    linear.deliver(team, linear.issue(state={"name": "Live", "type": "completed"}))
    assert keys(team.retrieve("closed issues")) == ["WEB-3"]
    assert team.retrieve("open issues")["notice"].startswith("Nothing relevant matches the filters.")


def test_a_users_fact_decides_nothing_for_others(tracker):
    tracker.state("OPS-4", "priority", "Blocker", user_id="bob")
    assert keys(tracker.retrieve("open blockers")) == ["OPS-2", "OPS-1"]


def test_a_thread_says_its_title_and_state_once_and_no_fact_is_bare(system, tracker):
    issue = jira.issue("OPS-2", summary="The export hangs")
    jira.deliver(tracker, jira.event("comment_created", issue=issue, comment=jira.comment("It is the lock.")))
    system.drain()
    context = tracker.retrieve("what is the status of OPS-2?")["context"]
    assert "> OPS-2: The export hangs (Triage; Blocker)" in context
    assert (context.count("The export hangs"), "It is the lock." in context) == (1, True)


def test_an_erasure_reaches_a_stored_reply_that_only_names_a_tickets_assignee(system, tracker):
    reply = tracker.post("/v1/retrieve", json={"query": "open blockers"}, headers={"Idempotency-Key": "once"})
    assert "Asha Rao" in reply.text
    (fact,) = (each for each in tracker.memories(kinds="fact") if "Asha Rao" in each["content"])
    tracker.erase(memory_ids=[fact["id"]])
    assert system.count("idempotent_replies WHERE strpos(reply, 'Asha') > 0") == 0


def test_a_period_or_the_latest_lists_commits_and_nothing_else(system, team):
    days = ["2024-10-31", "2024-11-01", "2024-11-30", "2024-12-01"]
    team.backfill("git", [commit(n, f"Step {n}\n\nA long story.", day) for n, day in enumerate(days)])
    team.remember("A note.")
    team.save("guide.md", "# What changed\n\nNothing.")
    system.drain()

    def subjects(query):
        return [line.rpartition(": ")[2] for line in team.retrieve(query)["context"].splitlines()]

    assert subjects("What changed in November 2024?") == ["Step 2", "Step 1", "(2 of 2)"]
    assert subjects("the last 2 commits") == ["Step 3", "Step 2", "(2 of 4)"]


def test_a_sort_orders_the_relevant_hits(system, team):
    days = ["2026-02-01", "2026-03-01", "2026-01-01"]
    team.remember_many(
        [{"content": f"The pool ran dry in cell {day[6]}.", "occurred_at": day} for day in days]
    )
    team.remember("Lunch is at noon.")
    system.drain()
    for fields in ({"query": "the pool ran dry", "sort": "newest"}, {"query": "latest on the dry pool"}):
        assert [each["occurred_at"][:10] for each in team.retrieve(**fields)["memories"]] == sorted(days)[
            ::-1
        ]


def test_a_context_cites_refs_and_leaves_out_addresses_and_trailers(system, team):
    message = "Retry the upload\n\nIt timed out.\n\nSigned-off-by: Ines <ines@example.org>"
    team.backfill("git", [commit(1, message, "2026-01-05", repo="acme/api", url="https://example.org/c/1")])
    system.drain()
    reply = team.retrieve("retry the upload")
    ref = ref_of(uuid.UUID(reply["memories"][0]["id"]))
    assert (
        reply["context"]
        == f"[2026-01-05 | git | {ref}]\n> Ines committed 1a1a1a1: Retry the upload\n> It timed out."
    )


def test_a_repository_or_a_project_is_named_where_it_tells_hits_apart(system, team):
    team.remember_many([{"content": f"The pool has {n} slots.", "repo": f"acme/r{n}"} for n in (1, 2)])
    for project in ("api", "web"):
        team.save(
            "deploy.md", f"# Deploys\n\nRun the {len(project) * 'very '}{project} job.", project=project
        )
    system.drain()
    assert "> (acme/r1) The pool" in team.retrieve("pool slots")["context"]
    assert "acme/r1" not in team.retrieve("pool slots", repo="acme/r1")["context"]
    assert "> (web) deploy.md" in team.retrieve("deploys")["context"]
    assert [each.split()[-2] for each in team.found("deploys", filters={"project": "api"})] == ["api"]


def test_a_repo_narrows_documents_once_their_project_has_one(system, team):
    for project in ("api", "web"):
        team.save("deploy.md", f"# Deploys\n\nRun {project}", project=project)
        assert ok(team.put("/v1/document-repo", json={"project": project, "repo": f"acme/{project}"})) == {
            "sections": 1
        }
    assert [each.split()[-1] for each in team.found("deploys", repo="acme/web")] == ["web"]


def test_several_namespaces_are_ranked_together_and_a_bound_key_gets_only_its_own(system, team):
    for name, text in {
        "api": "The pool has 8 slots.",
        "web": "The pool is shared.",
        "hr": "The pool party.",
    }.items():
        team.remember(text, namespace=name)
    system.drain()

    def namespaces(client, names):
        return sorted(
            each["memory"]["namespace"] for each in client.search("pool", namespaces=names)["results"]
        )

    assert (namespaces(team, ["api", "web"]), namespaces(team, ["*"])) == (
        ["api", "web"],
        ["api", "hr", "web"],
    )
    reply = team.retrieve("pool", namespaces=["api", "web", "wbe"], min_score=0)
    assert (" | web | " in reply["context"], reply["notice"]) == (True, "There is no namespace wbe.")
    bound = team.new_key(namespace="api")
    assert namespaces(bound, ["*"]) == ["api"]
    refused(bound.post("/v1/retrieve", json={"query": "pool", "namespaces": ["api", "hr"]}), 403, "forbidden")
    refused(bound.get(f"/v1/retrieve/trace/{reply['query_id']}"), 404, "not_found")
    assert "namespaces" in invalid(
        team.post("/v1/retrieve", json={"query": "x", "namespace": "a", "namespaces": ["b"]})
    )


def test_an_empty_answer_says_why(system, team):
    team.remember("Deploys are frozen on Fridays.", namespace="ops", check_duplicates=False)
    team.remember("Salaries are secret.", namespace="hr")

    def notice(client=team, **fields):
        return client.retrieve("who waters the orchids?", **fields)["notice"]

    assert notice(namespace="opps") == "There is no namespace opps. These exist: hr, ops."
    assert "still being indexed" in notice(namespace="ops")
    system.drain()
    assert notice(namespace="ops") == "Nothing relevant is stored. Other namespaces: hr."
    assert notice(team.new_key(namespace="ops")) == "Nothing relevant is stored."
    assert "more matched than fit" in team.retrieve("deploys", namespace="ops", token_budget=5)["notice"]


def test_a_name_from_code_lifts_the_memories_that_have_it_whole(team):
    whole, _ = team.remember_many(["JobQueue drops duplicates.", "A job leaves the queue."])
    hits = team.retrieve("what is JobQueue?", min_score=0)["memories"]
    assert [(each["id"] == whole, each["score_breakdown"]["symbol"]) for each in hits] == [
        (True, 1),
        (False, 0),
    ]


def test_a_pasted_log_is_answered(system, team):
    team.remember("KeyError tenant means that the header is missing.")
    log = "\n".join([*(f"INFO served request {n}" for n in range(3000)), "KeyError: 'tenant'"])
    assert "the header is missing" in team.retrieve(log)["context"]


def test_an_mcp_client_reads_the_context_and_any_notice(tracker):
    asked = {"query": "tickets", "filters": {"open": True}, "sort": "oldest", "limit": 1}
    result, reply = mcp.tool_result(tracker, "memory_retrieve", **asked), tracker.retrieve(**asked)
    query_id = result["structuredContent"]["query_id"]
    assert result["content"][0]["text"] == f"{reply['context']}\n\n{reply['notice']} query_id: {query_id}"
    missing = mcp.tool_result(tracker, "memory_retrieve", query="invoices", namespaces=["nowhere"])
    assert missing["content"][0]["text"] == "There is no namespace nowhere. These exist: default."
