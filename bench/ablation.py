"""Recall on a labelled set with each relevance signal left out in turn: `python -m bench.ablation SET`."""

import io
import sys
import tempfile
from contextlib import closing, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from memoryops.platform.migrations import migrate
from memoryops.platform.models.embedder import LocalEmbedder
from memoryops.platform.settings import Settings
from memoryops.retrieval import scoring
from memoryops_cli.api import Api
from memoryops_cli.evaluation.measures import summarise
from memoryops_cli.evaluation.sets import read_cases
from memoryops_cli.evaluation.trial import Trial
from memoryops_cli.runtime.downloads import install_postgres
from memoryops_cli.runtime.postgres import running_postgres
from memoryops_functions.topology import SLOW_PATH
from tests.support.system import System

WITHOUT = {
    "nothing": {"RRF_K": scoring.RRF_K},
    "neighbours": {"_FROM_PREVIOUS": 0, "_FROM_NEXT": 0},
    "the thread's best": {"_FROM_THREAD": 0},
    "actor": {"_ACTOR_BOOST": 0},
    "time": {"_TIME_BOOST": 0},
}


def main(file: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=folder, log_level="ERROR", rate_limit_factor=1000)
        with running_postgres(install_postgres(settings), Path(folder)) as postgres:
            migrate(postgres.url)
            # In this process, so that the scorer's weights can be changed. Its metrics are of no interest.
            with (
                closing(System(settings, postgres.url, LocalEmbedder(settings))) as system,
                redirect_stdout(io.StringIO()),
            ):
                recalls = _measure(system, file)
    print("| Left out | Recall |\n|---|---|")
    for signal, recall in recalls.items():
        print(f"| {signal} | {recall:.3f} |")


def _measure(system: System, file: Path) -> dict[str, float]:
    api = Api(system.anonymous.new_workspace())
    trials = [Trial(api, case, f"case-{number}", {}) for number, case in enumerate(read_cases(file))]
    stored = [(trial, trial.store()) for trial in trials]
    while messages := system.take_messages():
        for start in range(0, len(messages), 10):
            system.deliver(SLOW_PATH, messages[start : start + 10])
    recalls = {}
    for signal, weights in WITHOUT.items():
        with patch.multiple(scoring, **weights):
            recalls[signal] = summarise([each for trial, keys in stored for each in trial.ask(keys)])[
                "recall"
            ]
    return recalls


if __name__ == "__main__":
    main(Path(sys.argv[1]))
