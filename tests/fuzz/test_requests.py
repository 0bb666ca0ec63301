"""Generated requests to every route and tool. `make fuzz` sends many more of them."""

import os
import socket
from itertools import islice
from random import Random

import pytest

from memoryops.ingest import webhooks
from memoryops.platform import telemetry
from tests.fuzz import generation
from tests.fuzz.run import Run

REQUESTS = int(os.environ.get("FUZZ_REQUESTS", "0"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
PER_WORKSPACE = 1000
# Drawing a case costs more than sending it, so each is sent with several choices of real values.
USES = 4


@pytest.fixture
def run(system, hosted, monkeypatch, capsys):
    """Every provider that a request can choose is the stand-in on loopback."""

    def say(text):
        capsys.readouterr()
        with capsys.disabled():
            print(text, flush=True)

    def loopback_only(host, *more, resolve=socket.getaddrinfo, **options):
        if host != "127.0.0.1":
            pytest.fail(f"A request would have called {host}.")
        return resolve(host, *more, **options)

    run = Run(system, Random(SEED), say if REQUESTS else lambda _: None)
    monkeypatch.setattr(telemetry, "log_failure", run.note_failure)
    monkeypatch.setattr(webhooks, "DATABASE_SECONDS", 60)  # A busy host is not an outage.
    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    hosted.says = lambda asked: (
        {"facts": [], "entities": []} if "_Fact" in str(asked) else {"summary": "Short."}
    )
    return run


def endless_cases(operations, random):
    while True:
        cases = [case for each in operations for case in generation.cases(each, 16, random)] * USES
        random.shuffle(cases)
        yield from cases


def test_no_request_and_none_of_its_jobs_fails_on_our_side(run):
    operations = generation.operations()
    if REQUESTS:
        cases = endless_cases(operations, run.random)
        while run.generated < REQUESTS:
            run.in_new_workspace(list(islice(cases, PER_WORKSPACE)))
            run.say(run)
        run.say(f"Never succeeded: {sorted(run.successes.keys() - +run.successes)}")
    else:
        cases = [case for each in operations for case in generation.cases(each, 4, run.random)]
        run.in_new_workspace(run.random.sample(cases, len(cases)))
    assert not run.faults, "\n\n".join(run.faults.values())
    assert max(run.statuses) < 500
    assert run.statuses[429] < run.generated / 100
    assert len(+run.successes) > 0.6 * len(operations)
