"""A workspace's choice of models."""

from contextlib import closing
from functools import partial

import pytest

from memoryops.platform.models.embedder import LocalEmbedder
from memoryops.platform.providers import calls
from memoryops.platform.settings import LocalModel
from memoryops_functions import topology
from tests.support.client import ME, invalid, ok
from tests.support.system import System

LONG = "Step one drains the billing queue. " * 60


def serving(team):
    return ok(team.get(ME))["embedding_model"]


def models(system):
    return [row["model"] for row in system.sql("SELECT DISTINCT model FROM passages ORDER BY 1")]


@pytest.mark.parametrize("dimensions", [50, 1536, 4096])
def test_search_by_meaning_never_stops_while_the_model_changes(system, team, hosted, monkeypatch, dimensions):
    monkeypatch.setattr("memoryops.workspaces.model_switch._BATCH", 2)
    neighbour, before = system.anonymous.new_workspace(), serving(team)
    edited, *_ = team.remember_many([f"kitten {n}" for n in range(5)])
    system.drain()
    team.configure(embedding_provider="openai", embedding_dimensions=dimensions)
    system.deliver_one_step(*system.take_messages())
    rest = system.take_messages()
    team.remember("kitten 5")
    ok(team.patch(f"/v1/memory/{edited}", json={"content": "kitten 6"}))
    system.drain()
    assert (serving(team), len(models(system)), len(team.found("cat", mode="vector"))) == (before, 2, 6)

    system.queue.messages += rest
    system.drain()
    assert [serving(team)] == models(system) == [f"openai:text-embedding-3-small:{dimensions}"]
    assert len(team.found("kitten", mode="vector")) == 6
    assert team.found("kitten 6", mode="vector")[0] == "kitten 6"
    assert serving(neighbour) == before

    assert team.configure(embedding_provider="local")["embedding_dimensions"] is None
    system.drain()
    assert ([serving(team)], len(team.found("cat", mode="vector"))) == (models(system), 6)
    assert serving(team) == before


def test_a_model_that_fails_never_takes_over_and_its_error_is_listed(system, team, hosted):
    team.remember("kitten")
    before, hosted.always = serving(team), (404, {}, {"error": {"code": "model_not_found"}})
    team.configure(embedding_provider="openai", embedding_model="misspelt")
    for _ in range(2):
        system.drain()
        system.sweep()
    (job,) = team.every(f"{ME}/jobs")
    assert (job["status"], job["error"]) == (
        "failed",
        "ProviderError: OpenAI answered 404 (model_not_found).",
    )
    assert (serving(team), team.found("cat", mode="vector")) == (before, ["kitten"])
    hosted.always = None
    team.configure(embedding_model="right")
    system.drain()
    assert (serving(team), team.every(f"{ME}/jobs")) == ("openai:right:full", [])


def test_another_local_model_must_be_installed(system, team, settings, tmp_path):
    folder = tmp_path / "model"
    folder.symlink_to(settings.cache_dir / "models" / settings.embedding_model.replace("/", "--"))
    assert invalid(team.patch(f"{ME}/config", json={"embedding_model": str(folder)})).startswith(
        "embedding_model"
    )
    system.use_settings(other_embedding_models={str(folder): LocalModel(pooling="cls")})
    team.remember("kitten")
    team.configure(embedding_model=str(folder))
    system.drain()
    assert (models(system), team.found("cat", mode="vector")) == ([f"{folder}:cls"], ["kitten"])


def test_a_provider_that_is_down_fails_no_write_or_search_and_its_retry_after_is_kept(system, hosted):
    team = system.anonymous.new_workspace(embedding_provider="ollama")
    hosted.always = 429, {"Retry-After": "300"}, {}
    assert team.remember("kitten")["duplicates_checked"] is False
    reply = team.search("kitten")
    assert (reply["total"], reply["degraded"]) == (1, ["vector"])
    system.deliver(topology.SLOW_PATH, system.take_messages())
    assert system.queue.postponements == [300]
    assert [job["kind"] for job in team.every(f"{ME}/jobs", status="retrying")] == ["embed_memory"]
    hosted.always = None
    for seconds, sent in [(200, 0), (200, 1)]:
        system.advance(seconds=seconds)
        system.sweep()
        assert len(system.queue.messages) == sent


@pytest.mark.parametrize("name", ["ollama", "bedrock"])
def test_an_llm_words_only_summaries_and_is_named(system, team, hosted, name):
    team.configure(llm_provider=name, llm_model="small", extraction_min_importance=None)
    hosted.says = lambda _: {"summary": "Worded\0 with ghp_" + "a1" * 18}
    team.remember_many([LONG, *[{"content": "Deploys freeze on Friday.", "importance_score": 0.9}] * 2])
    team.save("a.md", "# Title\n\nText.")
    assert hosted.asked == []
    system.drain()
    team.run("promote")
    system.drain()
    worded = "Worded with [REDACTED]", f"{name}:small"
    assert {each["content"]: (each["summary"], each["summary_by"]) for each in team.memories()} == {
        LONG: worded,
        "Deploys freeze on Friday.": worded,
    }
    assert [(each["content"], each["made_by"]) for each in team.document("a.md")["artifacts"]] == [
        ("- Title", "extractive"),
        worded,
    ]
    team.run("reindex")
    system.drain()
    assert len(hosted.asked) == 3


def test_a_provider_that_is_not_set_up_is_refused(team):
    assert "MEMORYOPS_ANTHROPIC_API_KEY" in invalid(
        team.patch(f"{ME}/config", json={"llm_provider": "anthropic"})
    )


def test_local_models_only_refuses_in_either_order_and_at_each_call(system, team, hosted):
    team.configure(llm_provider="bedrock")
    assert "local_models_only" in invalid(team.patch(f"{ME}/config", json={"local_models_only": True}))
    team.configure(llm_provider="openai", local_models_only=True)
    assert "local_models_only" in invalid(team.patch(f"{ME}/config", json={"embedding_provider": "bedrock"}))
    system.sql("""UPDATE workspaces SET config = config || '{"llm_provider": "bedrock"}'""")
    team.remember(LONG)
    system.drain()
    assert (hosted.asked, "local_models_only" in team.every(f"{ME}/dlq")[0]["error"]) == ([], True)


def test_a_cloud_model_stops_serving_at_once_under_local_models_only(system, hosted):
    team = system.anonymous.new_workspace(embedding_provider="bedrock")
    team.remember("kitten")
    system.drain()
    hosted.asked.clear()
    team.configure(embedding_provider="local", local_models_only=True)
    assert team.found("kitten") == ["kitten"]
    system.drain()
    assert (team.found("cat", mode="vector"), hosted.asked) == (["kitten"], [])


def test_each_write_fails_visibly_while_the_provider_is_down_and_is_found_once_it_is_back(
    system, hosted, monkeypatch
):
    monkeypatch.setattr(calls, "retry_options", partial(calls.retry_options, first_wait=0))
    team = system.anonymous.new_workspace(embedding_provider="ollama")
    hosted.always = 500, {}, {}
    ids = [team.remember("kitten 0")["id"], *team.remember_many(["kitten 1", "kitten 2"])]
    system.drain()
    letters = team.every(f"{ME}/dlq")
    assert sorted(letter["target_id"] for letter in letters) == sorted(ids)
    assert ok(team.get("/health/ready"))["status"] == "degraded"

    hosted.always = None
    for letter in letters:
        ok(team.post(f"{ME}/dlq/{letter['job_id']}/retry"))
    system.drain()
    reply = team.search("kitten", mode="vector")
    assert (reply["total"], reply["degraded"], ok(team.get("/health/ready"))["status"]) == (3, [], "ok")


def test_search_by_meaning_works_at_once_after_a_restart(system, team, settings):
    team.remember_many(["Our kitten purrs.", "Invoices go out monthly."])
    system.drain()
    with closing(System(system.services.settings, system.database_url, LocalEmbedder(settings))) as restarted:
        assert restarted.anonymous.using(team.key).found("a cat", mode="vector")[0] == "Our kitten purrs."
        restarted.sweep()
        assert restarted.take_messages() == []
