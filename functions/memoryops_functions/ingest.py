"""Webhooks. This function loads no embedding model, so that it answers within the senders' deadlines."""

from memoryops.core.fields import Id
from memoryops.core.schema import Input, validate
from memoryops.ingest import webhooks
from memoryops.ingest.source import Delivery
from memoryops.platform.telemetry import logger
from memoryops_functions import topology
from memoryops_functions.http.api import Api
from memoryops_functions.http.endpoints import plain_endpoint
from memoryops_functions.http.requests import HttpRequest
from memoryops_functions.invocation import services


class Address(Input):
    source: str
    workspace_id: Id


@plain_endpoint("event.ingest", takes=Address)
def receive(request: HttpRequest) -> webhooks.Receipt:
    """Receive a webhook. `source` is `github`; the body is the service's own, as JSON or as a form."""
    address = validate(Address, request.path_arguments)
    logger.append_keys(workspace_id=address.workspace_id)
    delivery = Delivery(request.headers, request.body)
    return webhooks.receive(services(), address.source, address.workspace_id, delivery, request.origin)


api = Api(topology.INGEST, receive)
handler = api.handler
