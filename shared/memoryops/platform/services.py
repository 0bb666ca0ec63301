"""Everything outside the process that a use case can reach."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from memoryops.platform.blobs import Blobs
from memoryops.platform.cipher import Cipher, Signer
from memoryops.platform.database import Database
from memoryops.platform.models.embedder import Embedder
from memoryops.platform.models.reranker import Reranker
from memoryops.platform.models.tokens import TokenCounter
from memoryops.platform.opensearch import SearchServer
from memoryops.platform.providers.catalogue import Providers
from memoryops.platform.queue import Queue
from memoryops.platform.settings import Settings
from memoryops.platform.vault import Vault


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    queue: Queue
    blobs: Blobs
    journal: Blobs
    """For what must outlast a restore of the database."""
    vault: Vault
    cipher: Cipher
    signer: Signer
    admin_token: Callable[[], str]
    search: SearchServer | None
    """None where PostgreSQL is the only index."""
    embedder: Embedder
    """The default. A use case takes its workspace's own from its transaction."""
    providers: Providers
    reranker: Reranker | None
    count_tokens: TokenCounter
    clock: Callable[[], datetime] = utc_now
