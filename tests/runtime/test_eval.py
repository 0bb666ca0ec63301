import json
import socket
from pathlib import Path

from tests.support.runtime import one_error_line, run

# An invented team's messages, with model-labelled questions.
TEAM = str(Path(__file__).parents[1] / "data" / "team.jsonl")


def test_retrieval_has_not_got_worse_on_our_own_set(settings, tmp_path):
    overall = json.loads(run("eval", TEAM, "--json", cwd=tmp_path).stdout)["overall"]
    assert overall["queries"] == 18
    assert overall["recall"] >= 0.97
    assert overall["mrr"] >= 0.67


def test_threads_are_ranked_and_misses_shown_on_opensearch_too(opensearch, tmp_path):
    memories = [
        {"key": "a", "content": "cats purr", "thread": "pets"},
        {"key": "b", "content": "tax is due", "thread": "money"},
    ]
    queries = [{"query": "cats", "relevant": ["pets"]}, {"query": "levy", "relevant": ["money"]}]
    (tmp_path / "set").write_text(json.dumps({"name": "tiny", "memories": memories, "queries": queries}))
    before = opensearch.http.get("/_alias").json()
    shown = run(
        "eval", "set", "--mode", "keyword", "--opensearch", opensearch.url, cwd=tmp_path
    ).stdout.decode()
    assert shown.splitlines()[1].split()[:4] == ["Overall", "2", "0.500", "0.500"]
    assert "missed money" in shown
    assert opensearch.http.get("/_alias").json() == before


def test_an_empty_set_gets_one_line(tmp_path):
    (tmp_path / "set").touch()
    assert "holds no cases" in one_error_line(run("eval", "set", cwd=tmp_path))


def test_an_opensearch_that_is_down_is_not_silently_replaced(tmp_path):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        result = run(
            "eval", TEAM, "--opensearch", f"http://127.0.0.1:{unlistening.getsockname()[1]}", cwd=tmp_path
        )
    assert (result.stdout, one_error_line(result)) == (b"", "Error: OpenSearch cannot be reached.")
