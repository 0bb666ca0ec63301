"""What a reranker offers, and the local one."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError, SetupError
from memoryops.platform.settings import Settings

if TYPE_CHECKING:
    from memoryops.platform.models.onnx import OnnxModel

# A cross-encoder's logits run from about -11 to 11. A plain sigmoid would make most of them 0 or 1.
_LOGIT_SCALE = 4


class Reranker(Protocol):
    @property
    def is_local(self) -> bool: ...

    def judge(self, query: str, passages: Sequence[str]) -> list[float]:
        """How well each answers the query, from 0 to 1. Raises ProviderError, also at the deadline."""


def configured_reranker(settings: Settings) -> Reranker | None:
    if settings.reranker == "bedrock":
        try:
            from memoryops.platform.aws.bedrock import BedrockReranker
        except ImportError:
            raise SetupError("The bedrock reranker needs boto3: install memoryops[aws].") from None
        return BedrockReranker(settings)
    return LocalReranker(settings) if settings.reranker == "local" else None


class LocalReranker:
    """A cross-encoder in this process, loaded at first use."""

    is_local = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def judge(self, query: str, passages: Sequence[str]) -> list[float]:
        verdicts = []
        try:
            onnx = self._onnx
            deadline = time.monotonic() + self._settings.rerank_deadline_seconds
            with telemetry.timed("ProviderLatency"):
                for passage in passages:
                    if time.monotonic() > deadline:
                        raise ProviderError("The reranker ran out of time.")
                    verdicts.append(1 / (1 + math.exp(-onnx.logit(query, passage) / _LOGIT_SCALE)))
        except ProviderError:
            raise
        except Exception as error:
            raise ProviderError("The reranker failed to load or run.") from error
        return verdicts

    @cached_property
    def _onnx(self) -> "OnnxModel":
        from memoryops.platform.models.onnx import load

        return load(self._settings, self._settings.reranking_model)
