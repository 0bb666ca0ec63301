"""Reranking by Amazon Bedrock."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from memoryops.platform import telemetry
from memoryops.platform.aws.clients import Aws
from memoryops.platform.errors import ProviderError
from memoryops.platform.settings import Settings


class BedrockReranker:
    is_local = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # boto3's time-outs are per read and per attempt, so the deadline is kept by not waiting.
        self._calls = ThreadPoolExecutor(4)

    def judge(self, query: str, passages: Sequence[str]) -> list[float]:
        call = self._calls.submit(self._ask, query, passages)
        try:
            with telemetry.timed("ProviderLatency"):
                return call.result(self._settings.rerank_deadline_seconds)
        except Exception as error:
            call.cancel()
            raise ProviderError("Bedrock did not rerank, or not in time.") from error

    def _ask(self, query: str, passages: Sequence[str]) -> list[float]:
        documents = ({"type": "TEXT", "textDocument": {"text": passage}} for passage in passages)
        with self._aws.calling("bedrock-agent-runtime") as client:
            region, model = client.meta.region_name, self._settings.reranking_model
            arn = f"arn:{client.meta.partition}:bedrock:{region}::foundation-model/{model}"
            results = client.rerank(
                queries=[{"type": "TEXT", "textQuery": {"text": query}}],
                sources=[{"type": "INLINE", "inlineDocumentSource": document} for document in documents],
                rerankingConfiguration={
                    "type": "BEDROCK_RERANKING_MODEL",
                    "bedrockRerankingConfiguration": {
                        "modelConfiguration": {"modelArn": arn},
                        "numberOfResults": len(passages),
                    },
                },
            )["results"]
        scores = {result["index"]: result["relevanceScore"] for result in results}
        return [min(1.0, max(0.0, scores[position])) for position in range(len(passages))]

    @cached_property
    def _aws(self) -> Aws:
        return Aws()
