"""Where a model's files are, and their first download."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from memoryops.platform.errors import SetupError, first_line
from memoryops.platform.settings import Settings

TOKENIZER_FILES = ("tokenizer.json",)
WEIGHT_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")

# Stored vectors are only comparable with new ones while the files stay the same.
_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
}


def model_file(settings: Settings, model: str, names: tuple[str, ...]) -> Path | None:
    """The first of `names` that a model has on disk. `model` is a hub name or a folder."""
    folder = _folder(settings, model)
    return next((folder / name for name in names if (folder / name).is_file()), None)


def missing_files(settings: Settings) -> list[tuple[str, tuple[str, ...]]]:
    needed: list[tuple[str, tuple[str, ...]]] = [(settings.tokenizer, TOKENIZER_FILES)]
    for model in (settings.embedding_model, *settings.other_embedding_models):
        needed += [(model, TOKENIZER_FILES), (model, WEIGHT_FILES)]
    if settings.reranker == "local":
        needed.append((settings.reranking_model, TOKENIZER_FILES))
    return [(model, names) for model, names in needed if model_file(settings, model, names) is None]


def install_reranker(settings: Settings) -> None:
    """Few cross-encoders are published as int8 ONNX, so the others are converted here."""
    model = settings.reranking_model
    with suppress(SetupError):
        download(settings, model, WEIGHT_FILES[:1])
        return
    from memoryops.platform.models.conversion import convert

    config, weights = (
        model_file(settings, model, (name,)) or download(settings, model, (name,))
        for name in ("config.json", "model.safetensors")
    )
    converted = _folder(settings, model) / WEIGHT_FILES[0]
    try:
        converted.parent.mkdir(exist_ok=True)
        converted.with_suffix(".partial").write_bytes(convert(config, weights))
        converted.with_suffix(".partial").replace(converted)
    except Exception as error:
        raise SetupError(
            f"Cannot convert {model}: {first_line(error)}. Name a folder with model.onnx."
        ) from None


def download(settings: Settings, model: str, names: tuple[str, ...]) -> Path:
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
            return _folder(settings, model) / name
    raise SetupError(f"Cannot download the model {model}: {first_line(failures[0])}")


def _folder(settings: Settings, model: str) -> Path:
    if _is_folder(model):
        return Path(model).expanduser()
    return settings.cache_dir / "models" / model.replace("/", "--")


def _is_folder(model: str) -> bool:
    return model.startswith(("/", ".", "~"))
