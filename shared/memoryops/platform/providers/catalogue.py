"""The providers that the operator has set up, among which each workspace chooses."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec

from memoryops.platform.errors import ProviderError
from memoryops.platform.models.embedder import Embedder, LocalEmbedder
from memoryops.platform.models.tokens import token_counter
from memoryops.platform.providers.calls import Transport
from memoryops.platform.providers.embedders import EmbeddingChoice, RemoteEmbedder
from memoryops.platform.providers.llms import Llm, LlmProvider
from memoryops.platform.providers.locality import is_on_lan
from memoryops.platform.settings import Settings

ApiKeys = Mapping[str, Callable[[], str]]
"""By provider. Read at each call, so that a key can be rotated."""

_NAMES = {"ollama": "Ollama", "openai": "OpenAI", "anthropic": "Anthropic"}
_HOSTED = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}


def keys_in(settings: Settings) -> ApiKeys:
    given = {"openai": settings.openai_api_key, "anthropic": settings.anthropic_api_key}
    return {provider: key.get_secret_value for provider, key in given.items() if key}


class Providers:
    def __init__(self, settings: Settings, keys: ApiKeys) -> None:
        self._settings = settings
        self._keys = keys
        self._urls = {
            "ollama": settings.ollama_url,
            "openai": settings.openai_url,
            "anthropic": settings.anthropic_url,
        }
        self._count_tokens = token_counter(settings, settings.tokenizer)
        self._transports: dict[str, Transport] = {}
        self._local: dict[str, Embedder] = {}

    def embedder(self, choice: EmbeddingChoice, *, local_only: bool, seconds: float) -> Embedder:
        """Any but the default local model. A choice that cannot be used fails only when it is called."""
        if choice.provider == "local":
            return self._local_embedder(choice.model or self._settings.embedding_model)
        connect = partial(self._connect, choice.provider, choice.model, local_only)
        return RemoteEmbedder(choice, connect, self._count_tokens, seconds)

    def llm(self, provider: LlmProvider, model: str | None, *, local_only: bool, seconds: float) -> Llm:
        return Llm(provider, model, partial(self._connect, provider, model, local_only), seconds)

    def objection(self, provider: str, model: str | None, *, local_only: bool) -> str | None:
        """Why this cannot be used, if it cannot."""
        if provider in ("none", "local"):
            installed = (self._settings.embedding_model, *self._settings.other_embedding_models)
            is_missing = provider == "local" and model not in (None, *installed)
            return f"the local models are {', '.join(installed)}" if is_missing else None
        if local_only and not self.is_local(provider, model):
            return f"{provider} is beyond this machine and its LAN, and the workspace has local_models_only"
        if provider == "bedrock":
            return None if find_spec("boto3") else "bedrock needs boto3: install memoryops[aws]"
        if not (self._urls[provider] or provider in self._keys):
            return f"{provider} is not set up: the server needs MEMORYOPS_{provider.upper()}_API_KEY"
        return None

    def is_local(self, provider: str, model: str | None) -> bool:
        if provider in ("none", "local"):
            return True
        # Ollama passes a model with such a tag on to its own cloud.
        is_passed_on = provider == "ollama" and (model or "").lower().endswith((":cloud", "-cloud"))
        url = self._urls.get(provider)
        return url is not None and not is_passed_on and is_on_lan(url)

    def _local_embedder(self, model: str) -> Embedder:
        if model not in self._local:
            use = self._settings.other_embedding_models.get(model)
            chosen = {f"embedding_{name}": value for name, value in use or ()} | {"embedding_model": model}
            self._local[model] = LocalEmbedder(self._settings.model_copy(update=chosen))
        return self._local[model]

    def _connect(self, provider: str, model: str | None, local_only: bool) -> Transport:
        # At each call, since the operator's settings may have changed since the workspace chose.
        if objection := self.objection(provider, model, local_only=local_only):
            raise ProviderError(f"The provider was not called: {objection}.")
        if provider not in self._transports:
            self._transports[provider] = self._transport(provider)
        return self._transports[provider]

    def _transport(self, provider: str) -> Transport:
        # Imported late, since most workspaces call no provider.
        if provider == "bedrock":
            from memoryops.platform.aws.bedrock_runtime import BedrockTransport

            return BedrockTransport()
        from memoryops.platform.providers.http import HttpTransport

        url, headers = self._urls[provider] or _HOSTED[provider], partial(self._headers, provider)
        # A proxy would carry what is meant for the LAN beyond it.
        return HttpTransport(_NAMES[provider], url, headers, proxied=not self.is_local(provider, None))

    def _headers(self, provider: str) -> dict[str, str]:
        key = self._keys[provider]().strip() if provider in self._keys else ""
        if provider == "anthropic":
            return {"x-api-key": key, "anthropic-version": "2023-06-01"}
        return {"Authorization": f"Bearer {key}"} if key else {}
