"""One suite that every provider passes."""

import json
import math
import time
from email.utils import formatdate

import pytest

from memoryops.platform.errors import ProviderError
from memoryops.platform.providers.catalogue import Providers, keys_in
from memoryops.platform.providers.embedders import EmbeddingChoice
from memoryops.platform.providers.llms import Shape
from tests.support.providers import KEY, usual_reply, vector

EMBEDDERS = [("ollama", None), ("openai", None), ("bedrock", None), ("bedrock", "cohere.embed-v4:0")]
LLMS = ["ollama", "openai", "anthropic", "bedrock"]


class Answer(Shape):
    summary: str


@pytest.fixture
def providers(settings, provider):
    chosen = settings.model_copy(update=provider.settings)
    return Providers(chosen, keys_in(chosen))


@pytest.fixture(params=[*EMBEDDERS, *LLMS], ids=str)
def call(request, providers):
    """Makes one request, and checks its answer."""

    def embed(seconds=10):
        embedder = providers.embedder(EmbeddingChoice(*request.param), local_only=False, seconds=seconds)
        (found,), expected = embedder.embed_query("private words"), vector("private words", 96)
        assert found == pytest.approx([each / math.hypot(*expected) for each in expected] + [0] * 160)

    def ask(seconds=10):
        llm = providers.llm(request.param, None, local_only=False, seconds=seconds)
        assert llm.ask("Summarize.", "private words", Answer, 50).summary == "In a model's words."

    return ask if request.param in LLMS else embed


def test_success(call, provider):
    call()
    (asked,) = provider.asked
    assert "private words" in json.dumps(asked.body)
    is_keyed = asked.path.startswith("/v1/")
    assert (KEY in asked.headers.get("authorization", "") + asked.headers.get("x-api-key", "")) == is_keyed


def test_a_429_is_tried_again_after_its_retry_after(call, provider):
    provider.script = [(429, {"Retry-After": "1"}, {})]
    call()
    assert provider.asked[1].at - provider.asked[0].at >= 1


@pytest.mark.parametrize("header", ["seconds", "milliseconds", "date"])
def test_a_wait_past_the_deadline_is_passed_on(call, provider, header):
    headers = {
        "seconds": {"Retry-After": "120"},
        "milliseconds": {"Retry-After-Ms": "120000", "Retry-After": "1"},
        "date": {"Retry-After": formatdate(time.time() + 120, usegmt=True)},
    }
    provider.always = 429, headers[header], {}
    with pytest.raises(ProviderError, match="429") as raised:
        call()
    assert (raised.value.retry_after, len(provider.asked)) == (pytest.approx(120, abs=10), 1)


@pytest.mark.parametrize(("status", "attempts"), [(529, 3), (401, 1), (307, 1)])
def test_only_what_may_pass_is_tried_again_and_no_error_quotes_the_reply(call, provider, status, attempts):
    provider.always = (
        status,
        {"Location": f"{provider.url}/else", "Retry-After-Ms": "1"},
        {"message": "private words"},
    )
    with pytest.raises(ProviderError, match=str(status)) as raised:
        call()
    assert (len(provider.asked), "private" in str(raised.value)) == (attempts, False)


def test_time_out(call, provider):
    provider.may_answer.clear()
    with pytest.raises(ProviderError, match="in time"):
        call(seconds=0.5)


@pytest.mark.parametrize("reply", [b"<html>", b"[]", b"{}", b"\xff"])
def test_a_malformed_reply(call, provider, reply):
    provider.always = 200, {}, reply
    with pytest.raises(ProviderError):
        call()


@pytest.mark.parametrize(
    "vectors",
    [[], [[1], [1]], [[0, 0]], [[]], [["1"]], [[math.nan]], [[1e999]], [[1, 2, 3]], [None]],
    ids=str,
)
def test_vectors_that_cannot_be_right_are_refused(providers, provider, vectors):
    provider.always = 200, {}, {"embeddings": vectors}
    with pytest.raises(ProviderError):
        providers.embedder(EmbeddingChoice("ollama", None, 2), local_only=False, seconds=5).embed_query("a")


@pytest.mark.parametrize(("name", "model"), EMBEDDERS)
def test_long_texts_are_sent_whole_and_come_back_in_order(providers, provider, name, model):
    embedder = providers.embedder(EmbeddingChoice(name, model, 256), local_only=False, seconds=20)
    long, short = embedder.embed_documents(["A walrus sleeps. " * 100, "otter"])
    assert (len(long) > 1, short) == (True, embedder.embed_query("otter"))
    assert json.dumps([each.body for each in provider.asked]).count("walrus") == 100


@pytest.mark.parametrize("name", LLMS)
def test_an_answer_that_was_cut_off_or_has_another_shape_is_refused(providers, provider, name):
    llm = providers.llm(name, None, local_only=False, seconds=10)
    provider.says = lambda _: {"summary": 5}
    with pytest.raises(ProviderError, match="shape"):
        llm.ask("Summarize.", "text", Answer, 50)
    whole = json.dumps(usual_reply(provider.asked[0].path, {}, {"summary": "half"}))
    provider.always = 200, {}, whole.replace('"stop"', '"length"').replace("end_turn", "max_tokens").encode()
    with pytest.raises(ProviderError, match="did not finish"):
        llm.ask("Summarize.", "text", Answer, 50)


def test_a_spent_quota_is_not_tried_again(providers, provider):
    provider.always = 429, {}, {"error": {"code": "insufficient_quota"}}
    with pytest.raises(ProviderError, match="insufficient_quota"):
        providers.llm("openai", None, local_only=False, seconds=10).ask("Summarize.", "text", Answer, 50)
    assert len(provider.asked) == 1


@pytest.mark.parametrize(
    ("host", "is_local"),
    [
        ("localhost", True),
        ("192.168.1.9", True),
        ("[fd00::1]", True),
        ("93.184.216.34", False),
        ("[::ffff:93.184.216.34]", False),
    ],
)
def test_what_counts_as_local(settings, host, is_local):
    """Only the address is judged: nothing is sent to it."""
    providers = Providers(settings.model_copy(update={"ollama_url": f"http://{host}:11434"}), {})
    assert providers.is_local("ollama", None) == is_local
    assert not any(
        providers.is_local(*each) for each in [("ollama", "big:cloud"), ("openai", None), ("bedrock", None)]
    )
