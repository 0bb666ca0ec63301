"""The history and its verification at a million entries: `python -m bench.ledger [ENTRIES]`."""

import random
import statistics
import sys
import time
import uuid
from contextlib import ExitStack
from datetime import timedelta

import psutil
from psycopg.types.json import Json

from bench.in_process import running_system
from bench.tables import table
from memoryops.ledger import keys
from memoryops.ledger.entries import LedgerEntry, Subject
from memoryops.platform.database import connect
from tests.support.client import ME, ok

ACTIONS = (
    [("retrieval.retrieve", "RETRIEVE")] * 6 + [("memory.create", "ADD")] * 3 + [("memory.edit", "UPDATE")]
)
MEMORIES = [uuid.UUID(int=number) for number in range(1, 50_001)]
APART = timedelta(seconds=5)
_ENTRY = """id workspace_id actor action operation target_type target_id versions error duration_ms request_id
    occurred_at"""
_DETAILS = "id workspace_id namespace user_id session_id diff tags"


def main(count):
    with running_system() as system:
        team = system.anonymous.new_workspace()
        _fill(system, uuid.UUID(team.workspace_id), count)
        began = time.perf_counter()
        while ok(team.get(f"{ME}/audit/head"))["unsealed"]:
            pass
        sealing = time.perf_counter() - began
        system.sql("VACUUM ANALYZE")
        middle = (system.now - APART * count / 2).isoformat()
        pages = [[name, *_timed(team, "/v1/history", asked, 30)] for name, asked in _filters(middle).items()]
        pages += [
            ["Statistics of one user", *_timed(team, "/v1/history/stats", {"user_id": "user-7"}, 5)],
            ["Statistics of everything", *_timed(team, "/v1/history/stats", {}, 3)],
        ]
        steps = list(_verify(team))
        (size,) = system.sql("SELECT pg_database_size(current_database()) AS bytes")
    print(table(("Filter", "Median, ms", "Slowest, ms"), pages))
    print(table(("Checked", "Step, s", "Process memory, MB"), steps))
    print(f"Sealed {count / sealing:,.0f} a second. An entry takes {size['bytes'] / count:,.0f} bytes.")


def _filters(middle):
    return {
        "None": {},
        "Namespace": {"namespace": "team-3"},
        "User": {"user_id": "user-7"},
        "Session": {"session_id": "session-100"},
        "Memory": {"memory_id": str(MEMORIES[7])},
        "Two tags": {"tags": ["tag-1", "kind-2"]},
        "Failed edits": {"operation": "UPDATE", "success": False},
        "User, namespace and time": {"user_id": "user-7", "namespace": "team-3", "until": middle},
        "Two common values that never meet": {"operation": "RETRIEVE", "name": "memory.edit"},
    }


def _entries(workspace_id, count, now):
    chance = random.Random(1)
    for number in range(count):
        action, verb = chance.choice(ACTIONS)
        is_read = verb == "RETRIEVE"
        memories = chance.sample(MEMORIES, 5 if is_read else 1)
        subject = Subject(
            *(("query", uuid.uuid4()) if is_read else ("memory", memories[0])),
            versions=dict.fromkeys(memories, 1),
            namespace=f"team-{chance.randrange(10)}",
            user_id=f"user-{chance.randrange(1000)}",
            tags=[] if is_read else [f"tag-{chance.randrange(50)}", f"kind-{chance.randrange(5)}"],
        )
        yield LedgerEntry(
            *(workspace_id, f"key:{chance.randrange(20)}", action, verb, subject, str(uuid.uuid4())),
            occurred_at=now - APART * (count - number),
            duration_ms=round(chance.lognormvariate(3, 0.5), 2),
            session_id=f"session-{number // 50}",
            error="conflict" if chance.random() < 0.01 else None,
        ).row


def _fill(system, workspace_id, count):
    """Straight into the tables, as the application would write them."""
    with ExitStack() as stack:
        # In this order, so that the entries are committed before their details.
        details, entries, keyed = (
            stack.enter_context(
                stack.enter_context(connect(system.database_url)).cursor().copy(f"COPY {name} FROM STDIN")
            )
            for name in (
                f"ledger_details (entry_{', '.join(_DETAILS.split())})",
                f"ledger_entries ({', '.join(_ENTRY.split())})",
                "ledger_keys",
            )
        )
        for row in _entries(workspace_id, count, system.now):
            for key in keys.of(row):
                keyed.write_row((workspace_id, key, row["occurred_at"], row["id"]))
            entries.write_row(
                [Json(row[name]) if name == "versions" else row[name] for name in _ENTRY.split()]
            )
            details.write_row([row[name] for name in _DETAILS.split()])


def _timed(team, path, params, times):
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        ok(team.get(path, params=params))
        taken.append(1000 * (time.perf_counter() - began))
    return [f"{statistics.median(taken):,.1f}", f"{max(taken):,.1f}"]


def _verify(team):
    params = {}
    while True:
        began = time.perf_counter()
        step = team.verify(**params)
        memory = psutil.Process().memory_info().rss / 2**20
        yield [f"{step['checked']:,}", f"{time.perf_counter() - began:.1f}", f"{memory:.0f}"]
        if step["verified"] is not None:
            assert step["verified"], step
            return
        params = {"after": step["next_cursor"]}


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
