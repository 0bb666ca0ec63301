"""Embeddings from Ollama, OpenAI and Bedrock."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

from memoryops.platform.errors import ProviderError
from memoryops.platform.models.embedder import Vector, padded
from memoryops.platform.models.passages import split_passages
from memoryops.platform.models.tokens import TokenCounter
from memoryops.platform.providers.calls import Channel, ProviderJson, Transport

EmbeddingProvider = Literal["local", "ollama", "openai", "bedrock"]

MAX_DIMENSIONS = 16_000

# Counted by our tokenizer and not the model's, so it leaves room in the smallest contexts.
_PASSAGE_TOKENS = 200
_BATCH = 64


@dataclass(frozen=True)
class EmbeddingChoice:
    provider: EmbeddingProvider = "local"
    model: str | None = None
    """None is the provider's default."""
    dimensions: int | None = None


@dataclass(frozen=True)
class _Call:
    line: Channel
    model: str
    dimensions: int | None
    is_query: bool

    def size(self, field: str) -> ProviderJson:
        return {field: self.dimensions} if self.dimensions else {}


def _ollama(call: _Call, texts: Sequence[str]) -> list[Vector]:
    body = {"model": call.model, "input": texts, "truncate": False, **call.size("dimensions")}
    return call.line.ask("/api/embed", body, lambda reply: _units(reply["embeddings"]))


def _openai(call: _Call, texts: Sequence[str]) -> list[Vector]:
    def read(reply: Any) -> list[Vector]:
        return _units(each["embedding"] for each in sorted(reply["data"], key=lambda each: each["index"]))

    return call.line.ask(
        "/embeddings", {"model": call.model, "input": texts, **call.size("dimensions")}, read
    )


def _bedrock(call: _Call, texts: Sequence[str]) -> list[Vector]:
    def invoke(body: ProviderJson) -> list[Vector]:
        return call.line.ask("invoke", {"modelId": call.model, "body": body}, read)

    def read(reply: Any) -> list[Vector]:
        found = reply["embeddings"] if "embeddings" in reply else [reply["embedding"]]
        return _units(found["float"] if isinstance(found, dict) else found)

    if "cohere." in call.model:
        kind = "search_query" if call.is_query else "search_document"
        return invoke({"texts": texts, "input_type": kind, **call.size("output_dimension")})
    # Titan takes one text a call.
    return [vector for text in texts for vector in invoke({"inputText": text, **call.size("dimensions")})]


_DIALECTS: dict[str, tuple[str, Callable[[_Call, Sequence[str]], list[Vector]]]] = {
    "ollama": ("nomic-embed-text", _ollama),
    "openai": ("text-embedding-3-small", _openai),
    "bedrock": ("amazon.titan-embed-text-v2:0", _bedrock),
}


@dataclass(frozen=True)
class RemoteEmbedder:
    choice: EmbeddingChoice
    connect: Callable[[], Transport]
    count_tokens: TokenCounter
    seconds: float

    @property
    def model(self) -> str:
        return f"{self.choice.provider}:{self._name}:{self.choice.dimensions or 'full'}"

    def embed_documents(self, texts: Sequence[str]) -> list[list[Vector]]:
        return self._embed(texts, is_query=False)

    def embed_query(self, text: str) -> list[Vector]:
        return self._embed([text], is_query=True)[0]

    @property
    def _name(self) -> str:
        return self.choice.model or _DIALECTS[self.choice.provider][0]

    def _embed(self, texts: Sequence[str], *, is_query: bool) -> list[list[Vector]]:
        line = Channel(self.connect(), time.monotonic() + self.seconds)
        call, dialect = (
            _Call(line, self._name, self.choice.dimensions, is_query),
            _DIALECTS[self.choice.provider][1],
        )
        split = [
            list(filter(str.strip, split_passages(text, self.count_tokens, _PASSAGE_TOKENS)))
            for text in texts
        ]
        passages = list(chain(*split))
        batches = (passages[start : start + _BATCH] for start in range(0, len(passages), _BATCH))
        vectors = [vector for batch in batches for vector in dialect(call, batch)]
        sizes = {len(vector) for vector in vectors} | {*filter(None, [self.choice.dimensions])}
        if len(vectors) != len(passages) or len(sizes) > 1:
            raise ProviderError(f"{line.transport.name} sent the wrong number or size of vectors.")
        fitted = map(padded, vectors)
        return [list(islice(fitted, len(own))) for own in split]


def _units(vectors: Iterable[Vector]) -> list[Vector]:
    return [_unit(vector) for vector in vectors]


def _unit(vector: Vector) -> Vector:
    length = math.hypot(*vector)
    if not 0 < length < math.inf or len(vector) > MAX_DIMENSIONS:
        raise ValueError("not a vector")
    return [component / length for component in vector]
