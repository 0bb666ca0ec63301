import asyncio
import json

import pytest

from memoryops.platform.errors import RateLimited
from memoryops_functions import topology
from memoryops_functions.http.replies import error_response, standard_headers
from memoryops_runtime import precedence, refusals
from memoryops_runtime.gateway import Gateway
from memoryops_runtime.precedence import Precedence
from memoryops_runtime.slots import Slots


def test_a_caller_does_not_wait_behind_the_whole_of_a_flood():
    served, slots = [], Slots(2)

    async def call(caller):
        async with slots.taken_by(caller):
            served.append(caller)
            await asyncio.sleep(0)

    async def flood():
        await asyncio.gather(*map(call, ["flooder"] * 50 + ["neighbour"]))

    asyncio.run(flood())
    assert (served.index("neighbour"), len(served)) == (2, 51)


class Requests:
    """On two cores. Each runs until it is told to end."""

    def __init__(self):
        self._precedence, self._tasks, self.running = Precedence(2), {}, []

    async def start(self, *names):
        self._tasks |= {name: asyncio.create_task(self._run(name)) for name in names}
        await asyncio.sleep(0.01)

    async def end(self, *names):
        for name in names:
            self._tasks[name].cancel()
        await asyncio.sleep(0.01)

    async def _run(self, name):
        caller = name.split()[0]
        async with (self._precedence.background if caller == "job" else self._precedence.request)(caller):
            self.running.append(name)
            try:
                await asyncio.Event().wait()
            finally:
                self.running.remove(name)


@pytest.fixture
def patience(monkeypatch):
    for name in ("_EXPECTED_SECONDS", "_TURN_SECONDS", "_LONGEST_SECONDS"):
        monkeypatch.setattr(precedence, name, 20)


@pytest.fixture
def floods_of_two(monkeypatch):
    monkeypatch.setattr(precedence, "_FLOOD", 1)


@pytest.mark.usefixtures("patience")
def test_a_burst_does_not_wait_for_other_callers():
    async def burst():
        requests = Requests()
        await requests.start("neighbour", *(f"burst {number}" for number in range(1, 10)))
        assert requests.running == ["neighbour", *(f"burst {number}" for number in range(1, 9))]

    asyncio.run(burst())


@pytest.mark.usefixtures("patience", "floods_of_two")
def test_background_work_waits_for_a_flood_and_never_the_other_way_round():
    async def catch_up():
        requests = Requests()
        await requests.start("job 1", "neighbour", "job 2", "flood 1", "flood 2", "flood 3")
        await requests.end("neighbour", "flood 1", "flood 2")
        assert requests.running == ["job 1", "flood 3"]
        await requests.end("job 1")
        assert requests.running == ["flood 3"]
        await requests.end("flood 3")
        assert requests.running == ["job 2"]

    asyncio.run(catch_up())


@pytest.mark.usefixtures("patience", "floods_of_two")
def test_a_flood_has_the_machine_to_itself_until_another_caller_comes_and_then_leaves_a_core():
    async def flood():
        requests = Requests()
        await requests.start("flood 1", "flood 2", "flood 3", "flood 4")
        assert len(requests.running) == 4
        await requests.start("neighbour", "flood 5", "flood 6")
        await requests.end("flood 1", "flood 2", "flood 3", "flood 4")
        assert requests.running == ["neighbour"]
        await requests.end("neighbour")
        assert requests.running == ["flood 5"]
        await requests.end("flood 5")
        assert requests.running == ["flood 6"]

    asyncio.run(flood())


@pytest.mark.usefixtures("patience", "floods_of_two")
@pytest.mark.parametrize("limit", ["_TURN_SECONDS", "_LONGEST_SECONDS"])
def test_work_that_gives_way_is_not_held_up_for_ever(monkeypatch, limit):
    monkeypatch.setattr(precedence, limit, 0)

    async def flood():
        requests = Requests()
        await requests.start("neighbour", "flood 1", "flood 2", "flood 3")
        assert "flood 3" in requests.running

    asyncio.run(flood())


class RefusingPool:
    def __init__(self, function, asked):
        self.function, self._asked = function, asked

    async def invoke(self, event, caller):
        self._asked.append(request_id := event["requestContext"]["requestId"])
        response = error_response(RateLimited("Used up.", 40), request_id)
        headers = response.headers | standard_headers(request_id)
        return {"statusCode": 429, "headers": headers, "body": response.body}


def test_a_refusal_is_repeated_briefly_and_only_to_the_same_key_on_the_same_route(monkeypatch):
    monkeypatch.setattr(refusals, "_HELD_SECONDS", 0)
    asked = []
    gateway = Gateway(
        [RefusingPool(function, asked) for function in topology.SERVING_FUNCTIONS], Precedence(2)
    )

    def ask(request_id, path="/v1/retrieve", **headers):
        return gateway.request("POST", path, "", ({"X-API-Key": "mine"} | headers).items(), b"", request_id)

    async def flood():
        await ask("first")
        repeated = await ask("again")
        await ask("other route", "/v1/memory")
        await ask("other key", **{"X-API-Key": "yours"})
        await ask("other page", Origin="https://example.test")
        for _ in range(2):
            await ask("webhook", "/v1/ingest/github/w")
        await asyncio.sleep(0.01)
        await ask("later")
        return repeated

    repeated = asyncio.run(flood())
    assert asked == ["first", "other route", "other key", "other page", "webhook", "webhook", "later"]
    assert (repeated["headers"]["Retry-After"], repeated["headers"]["X-Request-ID"]) == ("40", "again")
    assert json.loads(repeated["body"])["error"]["request_id"] == "again"
