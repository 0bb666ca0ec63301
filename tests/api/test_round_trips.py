"""What a request sends to the database: how many round trips, and nothing that would pin RDS Proxy."""

import re
from functools import partial
from types import SimpleNamespace

import pytest

from memoryops.platform.connection import Connection
from memoryops.platform.database import Database
from memoryops.platform.models.embedder import LocalEmbedder
from memoryops.platform.providers.calls import Channel
from tests.support import github, jira, linear, slack
from tests.support.client import ok
from tests.support.costs import sentences
from tests.support.workspace import fill_every_table

PINNING = re.compile(
    r"^\s*(SET(?! LOCAL)|PREPARE|DEALLOCATE|DISCARD|DECLARE|LISTEN)|set_config|nextval|advisory_lock"
)


@pytest.fixture(params=[True, False], ids=["prepared", "as behind a proxy"])
def trips(request, system, team, monkeypatch):
    """The batches of SQL sent since it was last cleared."""
    system.services.database.close()
    system.swap(database=Database(lambda: [system.database_url], prepare=request.param))
    team.stats()  # A key's first use also stores its proof.
    sent, exchange = [], Connection.exchange

    def recording(connection, statements, deadline):
        sent.append([getattr(each.query, "sql", each.query) for each in statements])
        exchange(connection, statements, deadline)

    monkeypatch.setattr(Connection, "exchange", recording)
    return sent


def count(trips, request):
    trips.clear()
    request()
    return len(trips)


@pytest.mark.parametrize(
    "query",
    ["billing outage", "who is assigned to OPS-12?", "what did acme/shop#7 fix last week?", "unheard of"],
)
def test_a_retrieval_or_a_search_takes_five_whatever_it_finds(system, team, trips, query):
    team.connect_github(), team.connect("jira")
    for delivery in github.small_week():
        ok(team.deliver(*delivery))
    jira.deliver(team, jira.event("jira:issue_created"))
    jira.deliver(team, jira.update("status", "Open", "Done"))
    team.remember_many([{"content": text, "thread": "t"} for text in sentences(200)])
    system.drain()
    for ask in (team.retrieve, team.search):
        assert [count(trips, partial(ask, query, limit=limit)) for limit in (1, 100)] == [5, 5]


def test_a_store_takes_four_and_leaves_no_job(system, team, trips):
    for text in ("The pool limit is 20.", "The pool limit is 50.", "Lunch is at noon."):
        assert count(trips, partial(team.remember, text)) == 4
    once = {"json": {"content": "Sent by the SDK."}, "headers": {"Idempotency-Key": "1"}}
    assert count(trips, lambda: ok(team.post("/v1/memory", **once), 201)) == 4
    assert (
        count(
            trips,
            lambda: ok(
                team.post("/v1/memory/batch", json={"items": [{"content": each} for each in sentences(50)]})
            ),
        )
        == 4
    )
    assert (system.count("jobs"), system.count("passages")) == (0, 54)
    assert system.take_messages() == []


def from_github(team, event, action, **parts):
    ok(team.deliver(event, github.event(action, **parts)), 202)


WEBHOOKS = {
    "an issue": lambda team, n: from_github(team, "issues", "opened", issue=github.issue(number=n)),
    "a closing": lambda team, n: from_github(
        team, "issues", "closed", issue=github.issue(number=1, closed_at=f"2026-04-0{n}T10:00:00Z")
    ),
    "a pull request": lambda team, n: from_github(
        team, "pull_request", "opened", pull_request=github.pull_request(number=n)
    ),
    "a comment": lambda team, n: from_github(
        team, "issue_comment", "created", issue=github.issue(), comment=github.comment(id=n)
    ),
    "a push": lambda team, n: ok(team.deliver("push", github.push(after=f"{n}" * 40)), 202),
    "a Slack message": lambda team, n: slack.deliver(team, slack.message(ts=slack.later(n))),
    "a Jira issue": lambda team, n: jira.deliver(
        team, jira.event("jira:issue_created", issue=jira.issue(f"OPS-{n}"))
    ),
    "a Jira change": lambda team, n: jira.deliver(
        team, jira.update("status", f"Step {n - 1}", f"Step {n}", minute=n)
    ),
    "a Linear issue": lambda team, n: linear.deliver(
        team, linear.issue(id=f"issue-{n}", identifier=f"ENG-{n}")
    ),
}


@pytest.mark.parametrize("deliver", WEBHOOKS.values(), ids=WEBHOOKS)
def test_a_webhook_takes_at_most_seven_and_leaves_one_job(system, team, trips, deliver):
    for source in ("github", "slack", "jira", "linear"):
        team.connect(source)
    deliver(team, 1)  # Each person who is new takes one more.
    system.drain()
    before = system.count("memories")
    assert count(trips, partial(deliver, team, 2)) <= 7
    assert system.count("memories") > before
    assert len(system.take_messages()) == 1


def test_nothing_is_sent_that_would_pin_a_proxys_connection(system, team, trips):
    fill_every_table(system, team, "aardvark")
    team.remember_many([f"note {n}" for n in range(500)])
    ok(team.get("/v1/namespaces"))
    statements = {statement for batch in trips for statement in batch}
    assert len(statements) > 100
    assert [each for each in statements if PINNING.search(each) or len(each) > 16_000] == []


def test_no_model_runs_while_a_transaction_is_open(system, team, hosted, monkeypatch):
    """Or locks, and a connection of the proxy, would wait for it."""
    open_transactions = []

    def watch(model, method):
        real = getattr(model, method)

        def watched(*arguments, **options):
            busy = "pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"
            open_transactions.append((method, system.count(busy)))
            return real(*arguments, **options)

        monkeypatch.setattr(model, method, watched)

    watch(LocalEmbedder, "embed_query"), watch(LocalEmbedder, "embed_documents"), watch(Channel, "ask")
    system.swap(reranker=SimpleNamespace(is_local=True, judge=lambda _, passages: [0.5] * len(passages)))
    watch(system.services.reranker, "judge")
    team.configure(llm_provider="ollama")
    unchecked = team.remember("The pool is full. " * 100, check_duplicates=False)
    ok(team.get(f"/v1/memory/{unchecked['id']}/similar"))
    ok(team.post("/v1/memory", json={"content": "The pool is empty."}, headers={"Idempotency-Key": "1"}), 201)
    ok(team.put("/v1/documents/pool.md", json={"content": "# Pool\n\nIt has a limit."}))
    system.drain()
    team.retrieve("pool", rerank=True)
    team.configure(embedding_provider="ollama")
    system.drain()
    assert set(open_transactions) == {("embed_query", 0), ("embed_documents", 0), ("ask", 0), ("judge", 0)}
