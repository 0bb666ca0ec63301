"""A provider's JSON API over HTTP."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

import httpx

from memoryops.platform.errors import ProviderError
from memoryops.platform.providers.calls import ProviderJson, Transient, refusal, timed_out

_MAX_REPLY_BYTES = 32_000_000
_ERROR_CODE = re.compile(rb'"(?:code|type)": ?"([a-z]+(?:_[a-z]+){1,4})"')


class HttpTransport:
    def __init__(
        self, name: str, url: str, headers: Callable[[], Mapping[str, str]], *, proxied: bool
    ) -> None:
        self.name = name
        self._headers = headers
        self._client = httpx.Client(base_url=url, trust_env=proxied)

    def post(self, route: str, body: ProviderJson, seconds: float) -> Any:
        deadline, content = time.monotonic() + seconds, bytearray()
        try:
            with self._client.stream(
                "POST", route, json=body, headers=self._headers(), timeout=seconds
            ) as reply:
                # The time-out is per read, so a reply that trickles would never meet it.
                for part in reply.iter_bytes():
                    content += part
                    if time.monotonic() > deadline:
                        raise timed_out(self.name)
                    if len(content) > _MAX_REPLY_BYTES:
                        raise ProviderError(f"{self.name} sent a reply that is too large.")
        except httpx.TimeoutException:
            raise timed_out(self.name) from None
        except httpx.HTTPError as error:
            raise Transient(f"{self.name} cannot be reached.") from error
        if not reply.is_success:
            codes = _ERROR_CODE.findall(content) or [b""]
            raise refusal(self.name, reply.status_code, reply.headers, codes[-1].decode())
        return json.loads(content)
