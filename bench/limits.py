"""How soon input past a limit is refused, and how each parser's cost grows: `python -m bench.limits`."""

import gc
import tempfile
import time
from functools import partial
from pathlib import Path

from bench.in_process import running_system
from bench.parsers import PARSERS
from bench.tables import table
from tests.fuzz import oversize
from tests.fuzz.capped import memory_cap, refusal

REPEATS = 3


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        refusals = sorted([*_refused_requests(), *_refused_files(folder)], key=lambda row: -row[1])
        print(
            table(["Refused", "ms"], [[name, f"{ms:,.0f}"] for name, ms in refusals]), end="\n\n", flush=True
        )
        header = [
            "Parser",
            "Shapes",
            "10n",
            "Slowest shape, ms",
            "Median ratio",
            "Highest ratio",
            "Its shape",
        ]
        print(table(header, [_growth(name, parser, folder) for name, parser in PARSERS.items()]))


def _refused_requests():
    with running_system() as system:
        team = system.anonymous.new_workspace()
        for name, request in oversize.requests().items():
            send = request.sender(team)
            with memory_cap():
                assert request.message in send().text, name
                yield name, _milliseconds(send)


def _refused_files(folder):
    for name, (read, path, cause) in oversize.files(folder).items():
        assert cause in refusal(read, path), name
        yield name, _milliseconds(partial(refusal, read, path))


def _growth(name, parser, folder):
    costs = {shape: _costs(parser, make, folder) for shape, make in parser.shapes.items()}
    ratios = sorted((large / small, shape) for shape, (small, large) in costs.items())
    slowest = max(large for _, large in costs.values())
    median, (highest, shape) = ratios[len(ratios) // 2][0], ratios[-1]
    figures = (f"{each:,.0f}" for each in (len(costs), parser.size, slowest, median, highest))
    return [name, *figures, shape]


def _costs(parser, make, folder):
    """Of n and of 10n. The small input is read five times before and after, as the machine's pace drifts."""
    small, large = (
        parser.prepare(make(size), Path(tempfile.mkdtemp(dir=folder)))
        for size in (parser.size // 10, parser.size)
    )
    rounds = []
    while len(rounds) < REPEATS and sum(cost for _, cost in rounds) < 100:
        before, cost, after = _timed(small, 5), _timed(large), _timed(small, 5)
        rounds.append(((before + after) / 10, cost))
    return sorted(rounds, key=lambda pair: pair[1] / pair[0])[(len(rounds) - 1) // 2]


def _milliseconds(work):
    return min(_timed(work) for _ in range(REPEATS))


def _timed(work, times=1):
    """Milliseconds of this thread's CPU, so that other work on the machine counts little."""
    gc.freeze()
    start = time.thread_time()
    for _ in range(times):
        work()
    return (time.thread_time() - start) * 1000


if __name__ == "__main__":
    main()
