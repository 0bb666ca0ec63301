from datetime import datetime

import psycopg
import pytest

from memoryops.platform.canonical import sha256_of_text
from tests.support.client import ME, invalid, ok, refused

GUIDE = """---
title: Billing runbook
tags: [billing, oncall]
---
# Billing

## Pool

Each pod holds {} connections.

## Refunds

Refunds above a thousand pounds need a second approver.
"""


def chunks(team, **params):
    return {each["metadata"]["heading"]: each for each in team.memories(kinds="chunk", **params)}


def test_a_question_gets_its_section_with_path_and_heading(system, team):
    team.save("ops/billing.md", GUIDE.format(20))
    system.drain()
    reply = team.retrieve("who has to sign off when we give a lot of money back?", limit=1)
    (hit,) = reply["memories"]
    assert (hit["metadata"]["path"], hit["metadata"]["headings"], hit["tags"]) == (
        "ops/billing.md",
        ["Billing", "Refunds"],
        ["billing", "oncall"],
    )
    assert "ops/billing.md > Billing runbook > Billing > Refunds" in reply["context"]
    assert (team.memories(), team.stats()["memories"]) == ([], 0)
    for response in (
        team.patch(f"/v1/memory/{hit['id']}", json={"pinned": True}),
        team.delete(f"/v1/memory/{hit['id']}"),
    ):
        refused(response, 409, "conflict")
    refused(team.post("/v1/memory", json={"content": "x", "supersedes": hit["id"]}), 409, "conflict")


def test_versions_are_numbered_and_only_the_newest_is_retrieved_except_as_of(system, team):
    assert team.save("a.md", GUIDE.format(20))["version"] == 1
    first, before, then = team.document("a.md"), chunks(team), system.now.isoformat()
    system.advance(days=1)
    assert [team.save("a.md", GUIDE.format(50))["version"] for _ in range(2)] == [2, 2]
    assert ["50" in text for text in team.found("pod connections", mode="keyword")] == [True]
    assert ["20" in text for text in team.found("pod connections", mode="keyword", as_of=then)] == [True]
    assert chunks(team)["Refunds"]["id"] == before["Refunds"]["id"]
    assert team.document("a.md", version=1) == first | {"newest_version": 2}
    assert [each["version"] for each in team.document("a.md")["versions"]] == [2, 1]
    refused(team.get("/v1/documents/a.md?version=3"), 404, "not_found")
    assert team.save("a.md", GUIDE.format(20))["version"] == 3
    for table in ("document_versions", "artifacts"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege), system.transaction(team) as tx:
            tx.execute(f"UPDATE {table} SET content = ''")


def test_each_version_has_its_own_artifacts_and_they_say_that_they_are_extractive(team):
    for size in (20, 50):
        team.save("a.md", GUIDE.format(size))
    for version, size in [(1, "20"), (2, "50")]:
        outline, summary = team.document("a.md", version=version)["artifacts"]
        assert outline["content"] == "- Billing\n  - Pool\n  - Refunds"
        assert (size in summary["content"], summary["version"], summary["made_by"]) == (
            True,
            version,
            "extractive",
        )


def test_autosaves_are_throttled_without_losing_the_last_and_manual_saves_always_count(system, team):
    def save(content, save_type="autosave"):
        saved = team.save("a.md", content, save_type=save_type)
        return saved["version"], saved["throttled"]

    assert [save("one"), save("two"), save("three")] == [(1, False), (1, True), (1, True)]
    system.drain()
    assert team.document("a.md")["content"] == "one"
    system.advance(seconds=30)
    system.sweep()
    system.drain()
    assert team.document("a.md")["content"] == "three"
    assert [save("four"), save("five", "manual"), save("six", "manual"), save("seven"), save("six")] == [
        (2, True),
        (3, False),
        (4, False),
        (4, True),
        (4, False),
    ]
    system.advance(seconds=30)
    system.drain()
    assert (team.document("a.md")["content"], save("eight")) == ("six", (5, False))


def test_projects_and_namespaces_keep_their_documents_apart(team):
    ok(team.put("/v1/documents/a.md?project=one", json={"content": "first"}))
    team.save("a.md", "second", project="two")
    team.save("a.md", "third", project="two", namespace="ops")
    assert [
        (each["project"], each["path"], each["version"]) for each in team.every("/v1/documents", limit=1)
    ] == [("one", "a.md", 1), ("two", "a.md", 1)]
    assert team.new_key(namespace="ops").document("a.md", project="two")["content"] == "third"
    refused(team.get("/v1/documents/a.md"), 404, "not_found")
    refused(team.new_key(user_id="bob").put("/v1/documents/a.md", json={"content": "x"}), 403, "forbidden")
    ok(team.delete("/v1/documents/a.md?project=one"), 204)
    assert team.found("first second", mode="keyword") == ["a.md\n\nsecond"]


def test_a_deleted_document_comes_back_with_a_save_until_it_is_purged(system, team):
    for text in ("walrus one", "walrus two"):
        team.save("a.md", text)
    ok(team.delete("/v1/documents/a.md"))
    assert team.found("walrus") == team.every("/v1/documents") == []
    assert (team.save("a.md", "walrus two")["version"], len(team.found("walrus"))) == (2, 1)
    ok(team.delete("/v1/documents/a.md"))
    system.advance(days=31)
    team.run("decay")
    assert [system.count(table) for table in ("documents", "document_versions", "artifacts", "memories")] == [
        0
    ] * 4


def test_a_rename_takes_the_versions_along(team):
    for path, text in [("a.md", "one"), ("a.md", "two"), ("b.md", "other")]:
        team.save(path, text)
    refused(team.put("/v1/documents/b.md", json={"content": "two", "renamed_from": "a.md"}), 409, "conflict")
    ok(team.delete("/v1/documents/b.md"))
    assert team.save("b.md", "two", renamed_from="a.md")["version"] == 2
    assert [each["path"] for each in team.every("/v1/documents")] == ["b.md"]
    assert (team.document("b.md", version=1)["content"], team.found("two")) == ("one", ["b.md\n\ntwo"])


@pytest.mark.parametrize(
    "path",
    ["CON.md", "a b/ç #1?.md", "100%25.md", "日本語/メモ.md", "-rf", "a'; DROP--.md", "x/" * 500 + "y"],
)
def test_an_odd_path_stays_text(team, path):
    assert team.save(path, "text")["path"] == team.document(path)["path"] == path


@pytest.mark.parametrize(
    "path", ["a/%2e%2e/b.md", "%2Fetc/passwd", "a//b", "a/", "a%5Cb", "a%0Ab", "%00", "%FF", "x" * 1025]
)
def test_a_bad_path_is_refused(system, team, path):
    assert "path" in invalid(team.put(f"/v1/documents/{path}", json={"content": "x"}))
    assert system.count("documents") == 0


def test_a_document_may_be_larger_than_other_bodies_and_its_secrets_are_redacted(system, team):
    secret = "ghp_" + "a1" * 18
    team.save("big.md", f"# Big\n\n{secret}\n\n" + " " * 2_500_000 + "\n\nwalrus")
    assert len(team.found("walrus")) == 1
    assert secret not in team.document("big.md")["content"]
    assert "headings" in refused(
        team.put("/v1/documents/b.md", json={"content": "# h\nx\n" * 10_001}), 413, "payload_too_large"
    )


def test_emptying_the_jobs_and_every_index_loses_nothing(system, team):
    team.save("a.md", GUIDE.format(20))
    team.remember_many(["OPS-12 is about the connection pool.", "Step one drains the billing queue. " * 60])
    team.bulk("delete", team.remember_many(["a deleted pool"]))

    def answers():
        queries = ("OPS-12", "how many connections?", "refund approver")
        replies = (team.retrieve(each, record_access=False, reference_time="2030-01-01") for each in queries)
        return {
            (query, hit["id"], hit["summary"], hit["score_breakdown"]["link"]): hit["score"]
            for query, reply in enumerate(replies)
            for hit in reply["memories"]
        }

    def lose(*tables):
        system.take_messages()
        system.sql(f"TRUNCATE {', '.join(tables)}")
        team.run("reindex")
        system.drain()

    team.backfill("git", [{"id": "abc1234", "message": "Raise the pool limit"}])
    lose("jobs")
    assert team.stats()["memories"] == 3
    assert [bool(each["embedding_id"]) for each in team.memories()] == [True] * 3
    before = answers()
    indexes = ("postings", "keyword_documents", "corpus_changes", "passages", "mentions")
    for tables in (indexes, *zip(indexes)):
        lose("jobs", *tables)
        # A vector depends slightly on the texts that it was made with.
        assert answers() == pytest.approx(before, abs=0.02), tables
    assert team.every(f"{ME}/jobs") == []


def test_a_document_that_comes_back_has_its_past_again(system, team):
    team.save("a.md", "The limit is ten.")
    system.advance(hours=1)
    then = system.now.isoformat()
    team.save("a.md", "The limit is twenty.")
    ok(team.delete("/v1/documents/a.md"))
    assert team.found("limit", as_of=then) == []
    team.save("a.md", "The limit is twenty.")
    assert (team.found("limit", as_of=then), team.found("limit")) == (
        ["a.md\n\nThe limit is ten."],
        ["a.md\n\nThe limit is twenty."],
    )


def test_nested_front_matter_after_a_blank_line_is_read(team):
    team.save("a.md", "\n---\ntitle: Guide\nowner:\n  name: Zebediah\n---\nText.")
    saved = team.document("a.md")
    assert (saved["title"], len(team.found("zebediah", mode="keyword"))) == ("Guide", 1)


def test_the_last_removal_from_each_path_is_listed_without_the_name(system, team):
    for project in ("default", "other"):
        team.save(f"{project}.md", "one", project=project)
        ok(team.delete(f"/v1/documents/{project}.md", params={"project": project}))
    team.save("default.md", "one")
    system.advance(days=1)
    before = system.now
    team.save("b.md", "one", renamed_from="default.md")
    (removal,) = team.every("/v1/document-removals")
    assert removal["path_sha256"] == sha256_of_text("default.md")
    assert before <= datetime.fromisoformat(removal["removed_at"]) <= system.now


def test_a_version_keeps_the_senders_digest_only_if_it_differs(team):
    team.save("a.md", "one", source_sha256=sha256_of_text("one"))
    team.save("a.md", "two", source_sha256="f" * 64)
    assert [each["source_sha256"] for each in team.document("a.md")["versions"]] == ["f" * 64, None]
