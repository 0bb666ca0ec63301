"""Everything outside the process that a use case can reach."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from memoryops.platform.cipher import Cipher
from memoryops.platform.database import Database
from memoryops.platform.models.embedder import Embedder
from memoryops.platform.models.tokens import TokenCounter
from memoryops.platform.queue import Queue
from memoryops.platform.settings import Settings


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    queue: Queue
    cipher: Cipher
    embedder: Embedder
    count_tokens: TokenCounter
    clock: Callable[[], datetime] = utc_now
