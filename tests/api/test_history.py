"""One suite, on PostgreSQL through the API and on an archive's SQLite file."""

from datetime import timedelta

import pytest

from memoryops.core.schema import validate
from memoryops.governance import history_queries as queries
from memoryops_cli.api import Api
from memoryops_cli.archive import exporting, reading
from tests.support.client import invalid, ok, refused

OURS = {"name": "client.report"}


@pytest.fixture
def story(system, team):
    team.note = team.remember("The pool is full.", namespace="ops", user_id="maria", tags=["db", "é"])["id"]
    asked = {"query": "pool", "namespace": "ops", "all_users": True}
    ok(team.post("/v1/retrieve", json=asked, headers={"X-Session-ID": "s'1"}))
    refused(
        team.patch(f"/v1/memory/{team.note}", json={"pinned": True}, headers={"If-Match": '"9"'}),
        409,
        "conflict",
    )
    team.start = (system.now - timedelta(days=20)).replace(microsecond=0)
    for day in range(1, 11):
        report = {
            "operation": "SEARCH" if day % 2 else "ADD",
            "name": f"day {day}",
            "tags": ["all", *["third"] * (day % 3 == 0)],
            "metadata": {"model": "large" if day > 8 else "small", "cached": day == 1},
            "duration_ms": day * 10,
            "timestamp": (team.start + timedelta(days=day)).isoformat(),
        }
        ok(team.post("/v1/history", json=report | ({"error": "timed out"} if day in (3, 4) else {})), 201)
    return team


@pytest.fixture(params=["postgresql", "sqlite"])
def ask(request, story, tmp_path):
    """Takes `page` or `stats`, and the filters."""
    if request.param == "postgresql":
        paths = {"page": "/v1/history", "stats": "/v1/history/stats"}
        yield lambda what, **params: ok(story.get(paths[what], params=params))
        return
    exporting.export(Api(story), tmp_path / "archive", print)
    models = {"page": queries.HistoryRequest, "stats": queries.HistoryFilter}
    with reading.opened(tmp_path / "archive") as archive, archive.history() as file:
        yield lambda what, **params: getattr(queries, what)(file, validate(models[what], params)).model_dump(
            mode="json"
        )


def days(*numbers):
    return [f"day {number}" for number in numbers]


def test_filters_alone_and_together(story, ask):
    def day(number):
        return (story.start + timedelta(days=number)).isoformat()

    for filters, names in [
        ({"namespace": "OPS"}, ["retrieval.retrieve", "memory.create"]),
        ({"user_id": "maria"}, ["memory.create"]),
        ({"session_id": "s'1"}, ["retrieval.retrieve"]),
        ({"memory_id": story.note}, ["memory.edit", "retrieval.retrieve", "memory.create"]),
        ({"tags": ["é", "db"]}, ["memory.create"]),
        ({"tags": ["é", "all"]}, []),
        ({"tags": ["third"], "operation": "SEARCH"}, days(9, 3)),
        ({"success": False}, ["memory.edit", *days(4, 3)]),
        ({"success": True, "tags": ["third"]}, days(9, 6)),
        ({"error": "conflict"}, ["memory.edit"]),
        ({"metadata": ["model=large"]}, days(10, 9)),
        ({"metadata": ["model=small", "cached=true"]}, days(1)),
        ({"since": day(2), "until": day(4)}, days(4, 3, 2)),
        ({"until": day(4), "operation": "ADD", "direction": "asc"}, days(2, 4)),
        (OURS | {"min_duration_ms": 90}, days(10, 9)),
        ({"user_id": "' OR 1=1 --"}, []),
    ]:
        assert [entry["name"] for entry in ask("page", **filters)["items"]] == names, filters


@pytest.mark.parametrize("direction", ["asc", "desc"])
def test_pages_skip_and_repeat_nothing(ask, direction):
    pages = [ask("page", **OURS, limit=3, direction=direction)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(ask("page", **OURS, limit=3, direction=direction, after=cursor))
    names = [entry["name"] for page in pages for entry in page["items"]]
    assert names == days(*sorted(range(1, 11), reverse=direction == "desc"))


def test_an_entry_says_what_happened_and_who_says_so(story, ask):
    (reported,), (own,) = (ask("page", name=name)["items"] for name in ("day 3", "memory.create"))
    wanted = {"reported_by_client": True, "success": False, "error": "timed out", "tags": ["all", "third"]}
    assert (
        reported.items()
        >= (wanted | {"duration_ms": 30, "metadata": {"model": "small", "cached": False}}).items()
    )
    assert own.items() >= {"reported_by_client": False, "operation": "ADD", "memory_id": story.note}.items()


def test_statistics(ask):
    assert ask("stats", **OURS) == {
        "total": 10,
        "succeeded": 8,
        "failed": 2,
        "success_rate": 0.8,
        "by_operation": {"ADD": 5, "UPDATE": 0, "DELETE": 0, "SEARCH": 5, "RETRIEVE": 0},
        "latency_ms": {"mean": 55, "p50": 50, "p95": 100, "p99": 100, "max": 100},
    }
    nothing = ask("stats", user_id="nobody")
    assert (nothing["total"], nothing["success_rate"], nothing["latency_ms"]) == (0, None, None)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"operation": "FLY"}, "operation"),
        ({"success": True, "error": "no"}, "error"),
        ({"timestamp": "2999-01-01"}, "timestamp"),
        ({"duration_ms": -1}, "duration_ms"),
        ({"metadata": {"a": "x" * 20_000}}, "metadata"),
    ],
)
def test_a_bad_report_is_refused(team, fields, named):
    assert invalid(team.post("/v1/history", json={"operation": "ADD"} | fields)).startswith(named)
