"""What an embedding provider offers, and the local one."""

from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError
from memoryops.platform.models.files import WEIGHT_FILES, model_file
from memoryops.platform.models.passages import split_passages
from memoryops.platform.models.tokens import load_tokenizer, token_counter
from memoryops.platform.settings import Settings

if TYPE_CHECKING:
    from memoryops.platform.models.onnx import OnnxModel

Vector = list[float]

# MiniLM was trained on 256 tokens, two of which mark the ends.
PASSAGE_TOKENS = 254


class Embedder(Protocol):
    """Both methods give one unit vector per passage, and raise ProviderError."""

    @property
    def model(self) -> str:
        """Stored with each vector. Vectors are compared only where this is equal."""

    def embed_document(self, text: str) -> list[Vector]: ...

    def embed_query(self, text: str) -> list[Vector]: ...


class LocalEmbedder:
    """An ONNX model in this process, loaded at first use. A load that failed is tried again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._count_tokens = token_counter(settings, settings.embedding_model)

    @property
    def model(self) -> str:
        return f"{self._settings.embedding_model}:{self._settings.embedding_pooling}"

    def embed_document(self, text: str) -> list[Vector]:
        return self._embed(text, prefix="")

    def embed_query(self, text: str) -> list[Vector]:
        return self._embed(text, prefix=self._settings.embedding_query_prefix)

    def _embed(self, text: str, prefix: str) -> list[Vector]:
        try:
            onnx = self._onnx
            with telemetry.timed("ProviderLatency"):
                room = PASSAGE_TOKENS - self._count_tokens(prefix)
                return [onnx.embed(prefix + part) for part in split_passages(text, self._count_tokens, room)]
        except ProviderError:
            raise
        except Exception as error:
            raise ProviderError("The embedding model failed to load or run.") from error

    @cached_property
    def _onnx(self) -> "OnnxModel":
        # Imported late: functions that embed nothing are deployed without onnxruntime.
        from memoryops.platform.models.onnx import OnnxModel

        settings = self._settings
        weights = model_file(settings, settings.embedding_model, WEIGHT_FILES)
        if weights is None:
            raise ProviderError("The embedding model is not installed.")
        tokenizer = load_tokenizer(settings, settings.embedding_model)
        return OnnxModel(weights, tokenizer, settings.embedding_pooling)
