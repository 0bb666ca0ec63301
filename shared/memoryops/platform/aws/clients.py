"""boto3 clients, made at first use and kept while the process is warm."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from memoryops.platform.errors import Unavailable

# boto3 would wait a minute, which is longer than any request may take.
_CONFIG = Config(connect_timeout=1, read_timeout=3, retries={"mode": "standard", "total_max_attempts": 3})


class Aws:
    def __init__(self) -> None:
        self.session = boto3.Session()
        self._clients: dict[str, Any] = {}

    def single_shot_client(self, service: str, seconds: int) -> Any:
        """For a caller that does its own retrying."""
        name = f"{service} {seconds}"
        if name not in self._clients:
            config = Config(connect_timeout=2, read_timeout=seconds, retries={"total_max_attempts": 1})
            self._clients[name] = self.session.client(service, config=config)
        return self._clients[name]

    def client(self, service: str) -> Any:
        if service not in self._clients:
            self._clients[service] = self.session.client(service, config=_CONFIG)
        return self._clients[service]

    @contextmanager
    def calling(self, service: str) -> Iterator[Any]:
        try:
            yield self.client(service)
        except ClientError as error:
            raise Unavailable(f"AWS {service} answered {error.response['Error']['Code']}.") from error
        except BotoCoreError as error:
            raise Unavailable(f"AWS {service} cannot be reached.") from error

    def opensearch_signer(self) -> object:
        from opensearchpy import Urllib3AWSV4SignerAuth

        return Urllib3AWSV4SignerAuth(self.session.get_credentials(), self.session.region_name, "es")
