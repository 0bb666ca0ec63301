"""The handlers in this process, on a throwaway database, so that a benchmark can change the scorer."""

import io
import tempfile
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from memoryops.platform.models.embedder import LocalEmbedder
from memoryops.platform.settings import Settings
from memoryops.schema import migrate
from memoryops_cli.api import Api
from memoryops_cli.evaluation.sets import read_cases
from memoryops_cli.evaluation.trial import Trial
from memoryops_runtime.downloads import install_postgres
from memoryops_runtime.postgres import running_postgres
from tests.support.system import System


@contextmanager
def running_system():
    """What is printed meanwhile is lost."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=folder, log_level="ERROR", rate_limit_factor=1000)
        with running_postgres(install_postgres(settings), Path(folder)) as postgres:
            migrate(postgres.url)
            with (
                closing(System(settings, postgres.url, LocalEmbedder(settings))) as system,
                redirect_stdout(io.StringIO()),
            ):
                yield system


@contextmanager
def stored_sets(files):
    """Yields, by each set's name, its cases' trials with their keys."""
    with running_system() as system, patch.object(Trial, "_wait_until_indexed", lambda _: system.drain()):
        yield {file.name.partition(".")[0]: _store(system, file) for file in files}


def _store(system, file):
    api = Api(system.anonymous.new_workspace())
    trials = [Trial(api, case, f"case-{number}", {}) for number, case in enumerate(read_cases(file))]
    return [(trial, trial.store()) for trial in trials]
