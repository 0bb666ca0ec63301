"""Installs Mem0 apart from MemoryOps, and runs it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from memoryops.platform.models import files
from memoryops_runtime.downloads import install_programs

HERE = Path(__file__).parent
VENV = HERE.parents[1] / "build" / "mem0"
# fastembed wants these beside the two files that MemoryOps uses.
MODEL_FILES = ("config.json", "tokenizer_config.json", "special_tokens_map.json")


@contextmanager
def running_mem0(settings, legs):
    """Yields a function that stores one case and asks its questions."""
    uv, python = Path(sys.executable).with_name("uv"), VENV / "bin" / "python"
    subprocess.run([uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, VENV], check=True)
    subprocess.run([uv, "pip", "install", "-q", "-p", python, "-r", HERE / "requirements.txt"], check=True)
    (model, *_) = (files.download(settings, settings.embedding_model, (name,)).parent for name in MODEL_FILES)
    _link_spacy_model(settings)
    environment = os.environ | {
        "MEM0_TELEMETRY": "False",
        "MEM0_DIR": str(VENV / "home"),
        "ORT_DISABLE_TELEMETRY": "1",
        "HF_HUB_OFFLINE": "1",
        "PYTHONWARNINGS": "ignore",
    }
    command = [python, "-P", HERE / "side.py", model, legs]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def trial(case):
            process.stdin.write(case.model_dump_json().encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline() or sys.exit("Mem0 stopped."))

        # Its first line says that it has loaded, which must not overlap with a measurement.
        process.stdout.readline()
        yield trial


def _link_spacy_model(settings):
    (packages,) = VENV.glob("lib/*/site-packages")
    prefix = install_programs(settings, "spacy-model", ["spacy-model-en_core_web_sm 3.8.*", "python"]).parent
    for part in prefix.glob("lib/*/site-packages/en_core_web_sm*"):
        if not (packages / part.name).exists():
            (packages / part.name).symlink_to(part)
