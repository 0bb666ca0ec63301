"""Where a model's files are, and their first download."""

import logging
import os
from pathlib import Path

from memoryops.platform.errors import SetupError, first_line
from memoryops.platform.settings import Settings

TOKENIZER_FILES = ("tokenizer.json",)
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

# Stored vectors are only comparable with new ones while the files stay the same.
_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
}


def model_file(settings: Settings, model: str, names: tuple[str, ...]) -> Path | None:
    """The first of `names` that a model has on disk. `model` is a hub name or a folder."""
    folder = _folder(settings, model)
    return next((folder / name for name in names if (folder / name).is_file()), None)


def missing_files(settings: Settings) -> list[tuple[str, tuple[str, ...]]]:
    needed = [
        (settings.tokenizer, TOKENIZER_FILES),
        (settings.embedding_model, TOKENIZER_FILES),
        (settings.embedding_model, WEIGHT_FILES),
    ]
    return [(model, names) for model, names in needed if model_file(settings, model, names) is None]


def download(settings: Settings, model: str, names: tuple[str, ...]) -> None:
    """Fetches the first of `names` that the hub has for this model."""
    if _is_folder(model):
        raise SetupError(f"The model folder {model} has no {' or '.join(names)}.")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    failures = []
    for name in names:
        try:
            hf_hub_download(model, name, revision=_REVISIONS.get(model), local_dir=_folder(settings, model))
        except Exception as error:
            failures.append(error)
        else:
            return
    raise SetupError(f"Cannot download the model {model}: {first_line(failures[0])}")


def _folder(settings: Settings, model: str) -> Path:
    if _is_folder(model):
        return Path(model).expanduser()
    return settings.cache_dir / "models" / model.replace("/", "--")


def _is_folder(model: str) -> bool:
    return model.startswith(("/", ".", "~"))
