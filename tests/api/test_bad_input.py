import json
import re

import pytest

from memoryops.memories import store
from memoryops_functions.http.openapi import SPEC_FILE
from tests.support.client import ADMIN_TOKEN, ME, invalid, ok, refused

JSON = {"Content-Type": "application/json"}
SPEC = json.loads(SPEC_FILE.read_text("utf-8"))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"colour": "red"}, "colour: unknown field"),
        ({"content": None}, "content:"),
        ({"content": 5}, "content:"),
        ({"content": " \n"}, "content:"),
        ({"content": "x" * 100_001}, "content:"),
        ({"content": "a\0b"}, "content: must not contain a NUL"),
        ({"metadata": {"a": [{"b": "\0"}]}}, "metadata: a.0.b must not contain a NUL"),
        ({"metadata": {"\0": 1}}, "metadata: a key must not contain a NUL"),
        ({"importance_score": 1.01}, "importance_score:"),
        ({"importance_score": "0.5"}, "importance_score:"),
        ({"importance_score": True}, "importance_score:"),
        ({"tags": "one"}, "tags:"),
        ({"tags": [str(n) for n in range(51)]}, "tags:"),
        ({"tags": ["a,b"]}, "tags.0:"),
        ({"actor": "two\nlines"}, "actor:"),
        ({"source": "x] [forged"}, "source:"),
        ({"occurred_at": "2026-03-04T10:00:00"}, "occurred_at:"),
        ({"occurred_at": 1772618400}, "occurred_at:"),
        ({"occurred_at": "0001-01-01T00:00:00+10:00"}, "occurred_at:"),
    ],
)
def test_a_bad_field_is_named_and_nothing_is_stored(system, team, fields, named):
    assert invalid(team.post("/v1/memory", json={"content": "fine"} | fields)).startswith(named)
    assert system.count("memories") == system.count("jobs") == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "content: required"),
        (b'{"content": "x"', "not valid UTF-8 JSON"),
        (b'{"content": "\xff"}', "not valid UTF-8 JSON"),
        (b'{"content": "\\ud800"}', "not valid UTF-8 JSON"),
        (b'{"content": "x", "importance_score": NaN}', "not valid UTF-8 JSON"),
        (b'{"content": "x", "metadata": {"n": 1e999}}', "finite"),
        (b"[]", "JSON object"),
        (b'{"content": "x", "metadata": {"a": ' + b"[" * 99 + b"]" * 99 + b"}}", "deeper than 100"),
        (b"[" * 100_000, "deeper than 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_body_gets_its_cause(system, team, body, cause):
    assert cause in invalid(team.post("/v1/memory", content=body, headers=JSON))
    assert system.count("memories") == 0


def test_input_at_each_limit_is_accepted(team):
    deep = json.loads("[" * 98 + "]" * 98)
    tags = [f"{n:02}" + "🎉" * 98 for n in range(50)]
    stored = team.remember("x" * 100_000, tags=tags, metadata={"a": deep}, occurred_at="0001-01-01")
    assert team.memories()[0]["metadata"] == stored["metadata"] == {"a": deep}
    assert team.retrieve("x" * 8000, reference_time="9999-12-31T23:59:59Z")["memories"]
    assert "query" in invalid(team.post("/v1/retrieve", json={"query": "x" * 1_000_001}))


def test_the_body_limit_is_two_megabytes(system, team):
    def padded(size):
        return b'{"content": "x"}'.ljust(size)

    refused(team.post("/v1/memory", content=padded(2 * 1024 * 1024 + 1)), 413, "payload_too_large")
    assert system.count("memories") == 0
    ok(team.post("/v1/memory", content=padded(2 * 1024 * 1024)))


@pytest.mark.parametrize(
    "query",
    [
        "colour=red",
        "limit=0",
        "limit=101",
        "limit=ten",
        "limit=1&limit=2",
        "pinned=maybe",
        "kinds=",
        "tags=",
        "sort=id",
    ],
)
def test_a_bad_query_parameter_is_never_ignored(team, query):
    assert invalid(team.get(f"/v1/memory?{query}")).startswith(query.partition("=")[0])


def test_a_query_parameter_on_a_post_is_refused(team):
    assert "namespace" in invalid(team.post("/v1/memory?namespace=ops", json={"content": "x"}))


def with_nul(schema):
    """Values for a schema, each with a NUL in one of the places where it takes text."""
    if "$ref" in schema:
        yield from with_nul(SPEC["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    for option in schema.get("anyOf", []):
        yield from with_nul(option)
    for name, field in schema.get("properties", {}).items():
        yield from ({name: value} for value in with_nul(field))
    if schema.get("type") == "array":
        yield from ([value] for value in with_nul(schema["items"]))
    if schema.get("type") == "string":
        yield "a\0b"


def test_a_nul_is_refused_in_every_text_field_of_every_route(team):
    team.headers["X-Admin-Token"] = ADMIN_TOKEN
    checked = 0
    for template, operations in SPEC["paths"].items():
        path = re.sub(r"{\w+}", team.workspace_id, template.replace("{source}", "github"))
        for method, operation in operations.items():
            body = (
                operation.get("requestBody", {})
                .get("content", {})
                .get("application/json", {})
                .get("schema", {})
            )
            requests = [("json", value) for value in with_nul(body) if "items" not in value]
            for each in operation.get("parameters", []):
                if each["in"] == "query" and each["name"] != "workspace_id":
                    requests += [("params", {each["name"]: value}) for value in with_nul(each["schema"])]
            for place, value in requests:
                if "workspace_id" not in value:
                    assert next(iter(value)) in invalid(team.request(method, path, **{place: value})), (
                        path,
                        value,
                    )
                    checked += 1
    assert checked > 80


@pytest.mark.parametrize("path", ["/v1/memory/nonsense", "/v1/memory/%00", "/v1/workspaces/%ff/stats"])
def test_a_malformed_id_is_refused(team, path):
    assert "id" in invalid(team.get(path))


@pytest.mark.parametrize(("method", "path"), [("GET", "/"), ("GET", "/v1/nothing"), ("PUT", "/v1/memory")])
def test_an_unknown_route_gets_the_same_kind_of_error(team, method, path):
    refused(team.request(method, path), 404, "not_found")


def test_our_own_fault_shows_no_internals_and_stores_nothing(system, team, monkeypatch, logs):
    def fail(*_):
        raise KeyError("a secret detail")

    monkeypatch.setattr(store, "enqueue_groups", fail)
    assert "secret" not in refused(team.post("/v1/memory", json={"content": "x"}), 500, "internal_error")
    assert system.count("memories") == system.count("postings") == 0
    assert "KeyError" in str(logs())
    assert "a secret detail" not in str(logs())


def test_every_reply_has_the_standard_headers(system, team):
    for response in (team.get(ME), team.get("/nowhere"), system.anonymous.get(ME), team.options(ME)):
        for name in ("X-Request-ID", "Content-Security-Policy", "X-Frame-Options", "X-Content-Type-Options"):
            assert response.headers[name]


def test_cors_admits_only_the_configured_origins(system, team):
    def allowed(method, origin):
        return team.request(method, "/v1/memory", headers={"Origin": origin}).headers.get(
            "Access-Control-Allow-Origin"
        )

    assert allowed("OPTIONS", "https://console.example") is None
    system.swap(
        settings=system.services.settings.model_copy(update={"cors_origins": ("https://console.example",)})
    )
    for method in ("OPTIONS", "GET", "POST"):
        assert allowed(method, "https://console.example") == "https://console.example"
        assert allowed(method, "https://other.example") is None
