"""What an embedding provider offers, and the local one."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError
from memoryops.platform.models.passages import split_passages
from memoryops.platform.models.tokens import token_counter
from memoryops.platform.settings import Settings

if TYPE_CHECKING:
    from memoryops.platform.models.onnx import OnnxModel

Vector = list[float]

# MiniLM was trained on 256 tokens, two of which mark the ends.
PASSAGE_TOKENS = 254
# The sizes of vector that the database keeps a graph of.
GRAPH_DIMENSIONS = (256, 384, 512, 768, 1024, 1536, 3072)


class Passage(Vector):
    """A passage's vector, from a model that also gives one for each word."""

    def __init__(self, vector: Vector, words: Mapping[str, bytes]) -> None:
        super().__init__(padded(vector))
        self.words = words
        """The signs of each word's vector, one bit a dimension. Empty if the model cannot read the text."""


class Embedder(Protocol):
    """Both methods give one unit vector per passage, which may be a Passage, and raise ProviderError."""

    @property
    def model(self) -> str:
        """Stored with each vector. Vectors are compared only where this is equal."""

    def embed_documents(self, texts: Sequence[str]) -> list[list[Vector]]: ...

    def embed_query(self, text: str) -> list[Vector]: ...


def padded(vector: Vector) -> Vector:
    """Zeros change no cosine, and bring a vector of any size to one that has a graph."""
    size = next((size for size in GRAPH_DIMENSIONS if size >= len(vector)), len(vector))
    return vector + [0.0] * (size - len(vector))


def gives_words(model: str) -> bool:
    """Whether this is the `model` of a LocalEmbedder."""
    return model.endswith((":mean", ":cls"))


class LocalEmbedder:
    """An ONNX model in this process, loaded at first use. A load that failed is tried again."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._count_tokens = token_counter(settings, settings.embedding_model)

    @property
    def model(self) -> str:
        return f"{self._settings.embedding_model}:{self._settings.embedding_pooling}"

    def embed_documents(self, texts: Sequence[str]) -> list[list[Vector]]:
        return self._embed(texts, prefix="")

    def embed_query(self, text: str) -> list[Vector]:
        return self._embed([text], prefix=self._settings.embedding_query_prefix)[0]

    def _embed(self, texts: Sequence[str], prefix: str) -> list[list[Vector]]:
        try:
            onnx = self._onnx
            with telemetry.timed("ProviderLatency"):
                room = PASSAGE_TOKENS - self._count_tokens(prefix)
                split = [split_passages(text, self._count_tokens, room) for text in texts]
                pooling = self._settings.embedding_pooling
                return [[Passage(*onnx.embed(passage, pooling, prefix)) for passage in own] for own in split]
        except ProviderError:
            raise
        except Exception as error:
            raise ProviderError("The embedding model failed to load or run.") from error

    @cached_property
    def _onnx(self) -> "OnnxModel":
        # Imported late: functions that embed nothing are deployed without onnxruntime.
        from memoryops.platform.models.onnx import load

        return load(self._settings, self._settings.embedding_model)
