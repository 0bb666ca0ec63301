"""A record is shown only for its purposes, for its time, and to the models that may see it."""

from datetime import timedelta

from tests.support.client import ok, refused


def test_a_record_is_shown_only_for_its_purposes(team):
    salary = team.remember("Maria's salary is 90,000.", governance={"purposes": ["payroll"]})
    agent = team.new_key(role="reader")

    assert agent.found("salary") == agent.found("salary", purpose="marketing") == agent.memories() == []
    refused(agent.get(f"/v1/memory/{salary['id']}"), 404, "not_found")

    (hit,) = agent.retrieve("salary", purpose="payroll")["memories"]
    assert (hit["policy"]["decision"], hit["policy"]["purpose"]) == ("allow", "payroll")


def test_a_record_is_denied_once_its_retention_ends_and_then_removed(system, team):
    until = (system.now + timedelta(days=7)).isoformat()
    team.remember("The visitor log of March.", governance={"retain_until": until})
    team.remember("The visitor log under a hold.", governance={"retain_until": until, "legal_hold": True})
    assert len(team.found("visitor log")) == 2

    system.advance(days=8)
    assert team.found("visitor log") == []

    for _ in ("deleted", "purged"):
        team.run("decay")
        system.drain()
        system.advance(days=31)
    assert [row["content"] for row in system.sql("SELECT content FROM memories")] == [
        "The visitor log under a hold."
    ]


def test_strict_mode_denies_ungoverned_records_and_other_jurisdictions(team):
    team.remember("An ungoverned policy.")
    team.remember("A European policy.", governance={"jurisdiction": "EU"})
    team.remember("An American policy.", governance={"jurisdiction": "US"})
    assert len(team.found("policy")) == 3

    team.configure(policy_mode="strict", jurisdiction="EU")
    assert team.found("policy") == ["A European policy."]


def test_strict_mode_sends_regulated_text_to_a_cloud_model_only_with_an_approval(system, hosted):
    team = system.anonymous.new_workspace(policy_mode="strict", embedding_provider="bedrock")
    team.remember("The patient has measles.", governance={"data_class": "phi"})
    team.remember("The canteen opens at noon.", governance={"data_class": "internal"})
    system.drain()
    assert "canteen" in str(hosted.asked)
    assert "measles" not in str(hosted.asked)
    assert team.found("patient", mode="keyword") == ["The patient has measles."]

    approval = ok(
        team.post("/v1/governance/approvals", json={"data_class": "phi", "provider": "bedrock"}), 201
    )
    system.drain()
    assert "measles" in str(hosted.asked)

    ok(team.delete(f"/v1/governance/approvals/{approval['id']}"))
    team.remember("The patient has mumps.", governance={"data_class": "phi"})
    system.drain()
    assert "mumps" not in str(hosted.asked)
    assert len(team.every("/v1/history", name="approval.create")) == 1


def test_a_document_is_denied_once_its_retention_ends_and_then_removed(system, team):
    ok(team.patch("/v1/namespaces/default", json={"governance": {"retain_days": 7}}))
    agent = team.new_key(role="reader")
    team.save("left.md", "The visitors of March.")
    team.save("kept.md", "The visitors of March.")
    system.advance(days=8)
    team.save("kept.md", "The visitors of April.")

    for _ in ("before the pass", "after it"):
        assert [each["path"] for each in agent.every("/v1/documents")] == ["kept.md"]
        refused(agent.get("/v1/documents/kept.md", params={"version": 1}), 404, "not_found")
        team.run("decay")

    team.configure(purge_after_days=0)
    team.run("decay")
    assert system.sql("SELECT path FROM documents") == [{"path": "kept.md"}]


def test_a_record_that_takes_words_from_further_evidence_takes_its_governance(system, team):
    def describe(**fields):
        return ok(team.post("/v1/entities", json={"name": "Maria", "entity_type": "person", **fields}))

    salary = team.remember("Maria earns 90,000.", governance={"purposes": ["payroll"]})
    entity = describe()
    describe(description="She earns 90,000.", derived_from=[salary["id"]])
    refused(team.new_key(role="reader").get(f"/v1/entities/{entity['id']}"), 404, "not_found")

    def observe(days, count):
        until = (system.now + timedelta(days=days)).isoformat()
        note = {"content": "The export failed on a full disk.", "governance": {"retain_until": until}}
        ids = team.remember_many([note] * count)
        system.drain()
        reply = ok(team.post("/v1/reflect", json={}))
        (observation,) = reply["created"] + reply["strengthened"]
        return [team.memory(each)["governance"]["retain_until"] for each in (observation["id"], ids[0])]

    observe(days=30, count=3)
    observed, newest = observe(days=7, count=1)
    assert observed == newest
