"""Live traffic during a back-fill of 10,000 records: `python -m bench.ingest`."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles

from bench.tables import table
from bench.texts import text
from memoryops.core.fields import MAX_BATCH
from tests.support import github, jira, linear, slack
from tests.support.client import eventually, ok
from tests.support.runtime import Runtime

RECORDS = 10_000
RATE, SECONDS = 50, 20
NOTES = 20


def main():
    with tempfile.TemporaryDirectory() as folder, Runtime(Path(folder)) as runtime:
        team = runtime.team
        for source in ("github", "slack", "jira", "linear"):
            team.connect(source)
        began = time.perf_counter()
        for start in range(0, RECORDS, MAX_BATCH):
            numbers = range(start, start + MAX_BATCH)
            team.backfill("jira", [jira.issue(f"OLD-{n}", description=text(n, 100)) for n in numbers])
        accepted = time.perf_counter() - began
        waits = [_until_found_by_meaning(team, number) for number in range(NOTES)]
        cuts = quantiles(_acknowledgements(team), n=20)
        assert team.stats()["by_source"]["jira"] < RECORDS, "the back-fill ended before the measurement did"
    rows = [
        [f"Accepting {RECORDS:,} records", f"{accepted:.1f} s"],
        [f"A note behind them, until it is found by meaning: the slowest of {NOTES}", f"{max(waits):.2f} s"],
        [f"Webhooks at {RATE} a second: p50 / p95", f"{cuts[9] * 1000:.0f} / {cuts[18] * 1000:.0f} ms"],
    ]
    print(table(["Measure", "Result"], rows))


def _until_found_by_meaning(team, number):
    began, where = time.perf_counter(), {"namespace": f"note-{number}"}
    # Without the duplicate check, which would embed it at once.
    team.remember("Our kitten purrs.", check_duplicates=False, **where)
    eventually(lambda: team.found("a cat", mode="vector", **where))
    return time.perf_counter() - began


def _acknowledgements(team):
    """Each is timed from when it was due, so a backlog counts. The first second starts the workers."""
    began = time.perf_counter()

    def deliver(number):
        due, said = began + number / RATE, text(number, 30)
        time.sleep(max(due - time.perf_counter(), 0))
        match number % 4:
            case 0:
                comment = github.comment(said, id=number)
                ok(
                    team.deliver(
                        "issue_comment", github.event("created", issue=github.issue(), comment=comment)
                    )
                )
            case 1:
                slack.deliver(team, slack.message(said, slack.later(number)))
            case 2:
                comment = jira.comment(said, id=str(number))
                jira.deliver(team, jira.event("comment_created", issue=jira.issue(), comment=comment))
            case 3:
                linear.deliver(team, linear.issue(id=f"i{number}", description=said))
        return time.perf_counter() - due

    with ThreadPoolExecutor(16) as threads:
        return list(threads.map(deliver, range(RATE * (SECONDS + 1))))[RATE:]


if __name__ == "__main__":
    main()
