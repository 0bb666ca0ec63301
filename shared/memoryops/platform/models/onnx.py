"""Runs a sentence-embedding model with onnxruntime."""

import os
from pathlib import Path
from typing import Literal

# onnxruntime reports usage to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import CompiledTokenizer


class OnnxModel:
    def __init__(self, weights: Path, tokenizer: CompiledTokenizer, pooling: Literal["mean", "cls"]) -> None:
        options = onnxruntime.SessionOptions()
        # Processes are the unit of parallelism, here as in Lambda.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [model_input.name for model_input in self._session.get_inputs()]
        self._tokenizer = tokenizer
        self._pooling = pooling

    def embed(self, passage: str) -> list[float]:
        """One passage a run: int8 models scale by the batch, so a batch would change each vector."""
        ids = np.array([self._tokenizer.encode(passage, encode_special_tokens=True).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        pooled = tokens[0] if self._pooling == "cls" else tokens.mean(axis=0)
        vector: list[float] = (pooled / np.linalg.norm(pooled)).tolist()
        return vector
