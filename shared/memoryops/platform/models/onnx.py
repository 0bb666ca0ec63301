"""Runs models with onnxruntime."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

# onnxruntime reports usage to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer, Encoding, Truncation

from memoryops.platform.errors import ProviderError
from memoryops.platform.models.files import WEIGHT_FILES, model_file
from memoryops.platform.models.tokens import load_tokenizer
from memoryops.platform.settings import Settings

# Short texts share the cost of a run. Past this many tokens a run outgrows the processor's cache.
_BATCH_TOKENS = 192
_PAIR = Truncation(max_length=256)


class OnnxModel:
    def __init__(self, weights: Path, tokenizer: CompiledTokenizer) -> None:
        options = onnxruntime.SessionOptions()
        # Processes are the unit of parallelism, here as in Lambda.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [model_input.name for model_input in self._session.get_inputs()]
        self._tokenizer = tokenizer

    def embed(self, passages: Sequence[str], pooling: Literal["mean", "cls"]) -> list[list[float]]:
        encodings = [self._tokenizer.encode(passage, encode_special_tokens=True) for passage in passages]
        vectors: dict[int, list[float]] = {}
        for batch in _batches_by_length([len(encoding) for encoding in encodings]):
            tokens = self._run([encodings[position] for position in batch])
            pooled = tokens[:, 0] if pooling == "cls" else tokens.mean(axis=1)
            unit = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
            vectors.update(zip(batch, unit.tolist(), strict=True))
        return [vectors[position] for position in range(len(passages))]

    def logit(self, query: str, passage: str) -> float:
        """A cross-encoder's verdict on a pair."""
        pair = self._tokenizer.encode((query, passage), encode_special_tokens=True, truncation=_PAIR)
        return float(self._run([pair])[0, -1])

    def _run(self, encodings: Sequence[Encoding]) -> np.ndarray:
        ids = np.array([encoding.ids for encoding in encodings], dtype=np.int64)
        types = np.array([encoding.type_ids for encoding in encodings], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        output: np.ndarray = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return output


def load(settings: Settings, model: str) -> OnnxModel:
    weights = model_file(settings, model, WEIGHT_FILES)
    if weights is None:
        raise ProviderError("A model is not installed.")
    return OnnxModel(weights, load_tokenizer(settings, model))


def _batches_by_length(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions of texts of one length, so that no time goes on padding."""
    for length in sorted(set(lengths)):
        alike = [position for position, other in enumerate(lengths) if other == length]
        size = max(_BATCH_TOKENS // length, 1)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))
