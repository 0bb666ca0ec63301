"""What MCP adds to a retrieval, and how soon the stdio server answers: `python -m bench.mcp SET`."""

import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from bench.scale import UNLIMITED
from bench.tables import table
from memoryops.core.fields import MAX_BATCH
from memoryops.platform.models.tokens import token_counter
from memoryops.platform.settings import Settings
from memoryops_cli.evaluation.sets import read_cases
from tests.support.client import ok
from tests.support.mcp import Stdio, call_tool
from tests.support.runtime import Runtime, settle

ROUNDS = 3


def main(file):
    case = next(iter(read_cases(file)))
    with tempfile.TemporaryDirectory() as folder, Runtime(Path(folder), **UNLIMITED) as runtime:
        team = runtime.team
        for start in range(0, len(case.memories), MAX_BATCH):
            team.remember_many([each.content for each in case.memories[start : start + MAX_BATCH]])
        settle(team)
        start_stdio = partial(Stdio, MEMORYOPS_URL=runtime.url, MEMORYOPS_API_KEY=team.key)
        ready = [_until_ready(start_stdio) for _ in range(9)]
        with start_stdio() as stdio:
            doors = {
                "REST": lambda asked: team.retrieve(**asked),
                "MCP over HTTP": lambda asked: call_tool(team, "memory_retrieve", **asked),
                "MCP over stdio": lambda asked: stdio.ask(
                    "tools/call", name="memory_retrieve", arguments=asked
                )["result"],
            }
            taken = _race(doors, [{"query": each.query, "limit": 10} for each in case.queries] * ROUNDS)
        tools = ok(team.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"}))["result"]
    rest = statistics.median(taken["REST"])
    rows = [
        [
            name,
            f"{statistics.median(times):.1f}",
            f"{statistics.quantiles(times, n=20)[-1]:.1f}",
            f"{statistics.median(times) / rest - 1:+.0%}",
        ]
        for name, times in taken.items()
    ]
    print(table(("Door", "Median, ms", "p95, ms", "Against REST"), rows))
    print(f"{len(case.memories)} memories, {len(taken['REST'])} calls each.")
    print(f"stdio is ready in {statistics.median(ready):.2f} s.")
    settings, listed = Settings(), json.dumps(tools["tools"], separators=(",", ":"))
    print(f"The core tools' list is {token_counter(settings, settings.tokenizer)(listed):,} tokens.")


def _until_ready(start):
    began = time.perf_counter()
    with start() as stdio:
        assert stdio.ask("initialize", protocolVersion="2025-11-25")["result"]
        return time.perf_counter() - began


def _race(doors, questions):
    """In turn, and each goes first as often, so that none gains from the cache."""
    taken, names = defaultdict(list), list(doors)
    for number, asked in enumerate(questions):
        for name in names[number % 3 :] + names[: number % 3]:
            began = time.perf_counter()
            doors[name](asked)
            taken[name].append(1000 * (time.perf_counter() - began))
    return {name: taken[name] for name in names}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
