import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memoryops.platform.errors import SetupError
from memoryops.platform.models.reranker import configured_reranker
from memoryops_runtime.downloads import install_models
from tests.support.client import invalid

QUESTION = "how many connections does the pool allow?"
ECHO = "How many connections does the pool allow? I keep wondering how many."
ANSWER = "Each pod's pool is capped at twenty connections."


@pytest.fixture
def stocked(system, team):
    team.remember_many([ECHO, ANSWER, "Lunch is at noon."])
    system.drain()
    return team


@pytest.fixture
def use(system, settings):
    def use(reranker, **more):
        system.swap(reranker=configured_reranker(settings.model_copy(update={"reranker": reranker, **more})))

    return use


@pytest.fixture
def local_model(settings):
    install_models(settings.model_copy(update={"reranker": "local"}))


def texts_of(request):
    return [source["inlineDocumentSource"]["textDocument"]["text"] for source in request["sources"]]


class Bedrock(BaseHTTPRequestHandler):
    """Prefers whatever holds "twenty", and answers best first, as the real one does."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, request))
        self.server.may_answer.wait(20)
        texts = texts_of(request)
        results = [{"index": at, "relevanceScore": float("twenty" in text)} for at, text in enumerate(texts)]
        results.sort(key=lambda result: -result["relevanceScore"])
        body = json.dumps({"results": results[: self.server.most]}).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def bedrock(monkeypatch, use):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bedrock) as server:
        server.requests, server.status, server.most, server.may_answer = [], 200, None, threading.Event()
        server.may_answer.set()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        use("bedrock", rerank_deadline_seconds=8)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def assert_dropped(team):
    reply = team.search(QUESTION, rerank=True)
    assert reply["degraded"] == ["rerank"]
    assert [result["memory"]["content"] for result in reply["results"]] == team.found(QUESTION)


def test_asking_for_a_reranker_says_that_there_is_none(team):
    message = invalid(team.post("/v1/retrieve", json={"query": "x", "rerank": True}))
    assert message.startswith("rerank: no reranker is configured")


@pytest.mark.usefixtures("local_model")
def test_the_local_model_tells_an_answer_from_a_look_alike(system, stocked, use):
    use("local", rerank_deadline_seconds=8)
    answer, look_alike, other = system.services.reranker.judge(
        "How many people work at the Leeds office?",
        [
            "The Leeds office has a staff of 240.",
            "People like the Leeds office's roof garden.",
            "Tax is due.",
        ],
    )
    assert 1 > answer > 0.7 > look_alike > 0.2 > other > 0
    reply = stocked.retrieve(QUESTION, rerank=True, min_score=0)
    verdicts = {memory["content"]: memory["score_breakdown"]["rerank"] for memory in reply["memories"]}
    assert reply["degraded"] == []
    assert verdicts[ANSWER] > 0.5 > verdicts["Lunch is at noon."] > 0


@pytest.mark.usefixtures("local_model")
def test_the_local_model_is_dropped_at_its_deadline(stocked, use):
    use("local", rerank_deadline_seconds=1e-9)
    assert_dropped(stocked)


def test_a_local_model_that_cannot_load_is_dropped(stocked, use, tmp_path):
    use("local", reranker_model=str(tmp_path))
    assert_dropped(stocked)


def test_a_model_that_is_no_cross_encoder_is_refused_at_set_up(settings, tmp_path):
    for name in ("tokenizer.json", "config.json", "model.safetensors"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(SetupError, match="only a BERT cross-encoder"):
        install_models(settings.model_copy(update={"reranker": "local", "reranker_model": str(tmp_path)}))


def test_bedrock_reorders_only_when_asked(stocked, bedrock):
    assert (stocked.found(QUESTION)[0], bedrock.requests) == (ECHO, [])
    best, *_ = stocked.retrieve(QUESTION, rerank=True)["memories"]
    assert (best["content"], "the reranker agrees" in best["why_retrieved"]) == (ANSWER, True)
    ((path, request),) = bedrock.requests
    model = request["rerankingConfiguration"]["bedrockRerankingConfiguration"]["modelConfiguration"]
    assert (path, request["queries"][0]["textQuery"]["text"]) == ("/rerank", QUESTION)
    assert model["modelArn"] == "arn:aws:bedrock:us-east-1::foundation-model/cohere.rerank-v3-5:0"


def test_a_reply_is_read_after_the_visible_message_before_it(team, bedrock):
    said = [{"content": "Which pool?"}, {"content": "An aside.", "user_id": "other"}, {"content": "The new."}]
    team.remember_many([note | {"thread": "t"} for note in said])
    team.search("pool new", rerank=True, user_id="me")
    ((_, request),) = bedrock.requests
    assert set(texts_of(request)) == {"Which pool?", "Which pool?\nThe new."}


def test_bedrock_is_not_called_for_no_hits(team, bedrock):
    assert (team.search(QUESTION, rerank=True)["degraded"], bedrock.requests) == ([], [])


@pytest.mark.parametrize("fault", [{"status": 403}, {"most": 1}])
def test_bedrock_is_dropped_if_it_fails(stocked, bedrock, fault):
    vars(bedrock).update(fault)
    assert_dropped(stocked)


def test_bedrock_is_dropped_at_its_deadline(stocked, bedrock, use):
    bedrock.may_answer.clear()
    use("bedrock", rerank_deadline_seconds=0.2)
    assert_dropped(stocked)


def test_bedrock_is_refused_where_only_local_models_may_run(stocked, bedrock):
    stocked.configure(local_models_only=True)
    assert "local_models_only" in invalid(stocked.post("/v1/retrieve", json={"query": "x", "rerank": True}))
    assert bedrock.requests == []
