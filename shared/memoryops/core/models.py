"""The models that a workspace has chosen."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from memoryops.core.config import WorkspaceConfig, read_config
from memoryops.platform.models.embedder import Embedder
from memoryops.platform.providers.embedders import EmbeddingChoice
from memoryops.platform.providers.llms import Llm
from memoryops.platform.queries import Query
from memoryops.platform.services import Services
from memoryops.platform.session import Row

# How long a provider may take, retries included: while a client waits, and in a job.
REQUEST_SECONDS, JOB_SECONDS = 3.0, 45.0


@dataclass(frozen=True)
class Setup:
    """What a workspace's own row decides."""

    config: WorkspaceConfig = field(default_factory=WorkspaceConfig)
    outgoing_embedding: EmbeddingChoice | None = None
    """It serves until every memory has the vectors of the configured one."""

    @classmethod
    def of(cls, row: Row | None) -> Self:
        if row is None:
            return cls()
        outgoing = row["outgoing_embedding"]
        return cls(read_config(row["config"]), outgoing and EmbeddingChoice(**outgoing))

    @property
    def serving_embedding(self) -> EmbeddingChoice:
        return self.outgoing_embedding or self.config.embedding


# A Setup's row, for a workspace that has not been purged.
SETUP = Query(
    "setup",
    """SELECT config, outgoing_embedding, deleted_at IS NULL AS is_live FROM workspaces
       WHERE workspace_id = %(workspace_id)s""",
)


@dataclass(frozen=True)
class Models:
    """Run none of them while a transaction is open: see `Transaction.commit`."""

    services: Services
    setup: Setup
    seconds: float

    @property
    def config(self) -> WorkspaceConfig:
        return self.setup.config

    @cached_property
    def embedder(self) -> Embedder:
        """The one that serves."""
        return self._embedder(self.setup.serving_embedding)

    @property
    def configured_embedder(self) -> Embedder:
        return self._embedder(self.setup.config.embedding)

    @property
    def llm(self) -> Llm | None:
        config = self.setup.config
        if config.llm_provider == "none":
            return None
        return self.services.providers.llm(
            config.llm_provider, config.llm_model, local_only=config.local_models_only, seconds=self.seconds
        )

    def _embedder(self, choice: EmbeddingChoice) -> Embedder:
        if choice.provider == "local" and choice.model in (None, self.services.settings.embedding_model):
            return self.services.embedder
        return self.services.providers.embedder(
            choice, local_only=self.setup.config.local_models_only, seconds=self.seconds
        )
