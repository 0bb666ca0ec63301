"""What a client needs to connect a source, and to try the connection."""

from pydantic_core import to_json

from memoryops.core.fields import Caption
from memoryops.core.operation import operation
from memoryops.core.schema import Reply, Request
from memoryops.core.transaction import Transaction
from memoryops.sources import WebhookSourceName, webhook_of, with_webhooks
from memoryops.sources.source import Guide


class SourceGuide(Guide):
    source: WebhookSourceName


class SourceGuides(Reply):
    items: list[SourceGuide]


class SampleRequest(Request):
    source: WebhookSourceName
    text: Caption


class Sample(Reply):
    """A delivery to sign and send. The signature is the hex HMAC-SHA256 of the preamble and the body."""

    body: str
    headers: dict[str, str]
    signed_preamble: str
    signature_header: str
    signature_prefix: str


@operation("source.list", "SEARCH", role="reader")
def list_sources(request: Request) -> SourceGuides:
    """List the services that can send webhooks, with the steps to connect each."""
    return SourceGuides(
        items=[SourceGuide(source=name, **dict(webhook_of(name).guide)) for name in with_webhooks()]
    )


@operation("source.sample", "RETRIEVE", role="reader")
def sample(tx: Transaction, request: SampleRequest) -> Sample:
    """Get a webhook such as this service would send now, to try an integration with."""
    webhook = webhook_of(request.source)
    body, headers = webhook.sample(request.text, tx.now)
    return Sample(
        body=to_json(body).decode(),
        headers=headers,
        signed_preamble=webhook.signature.preamble(headers),
        signature_header=webhook.signature.header,
        signature_prefix=webhook.signature.prefix,
    )
