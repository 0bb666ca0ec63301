"""Stores the webhooks that were spooled while the database was down."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.ingest.webhooks import replay
from memoryops_functions.batches import for_each_record
from memoryops_functions.invocation import Event, observed, services


@observed
def handler(event: Event, context: LambdaContext) -> object:
    return for_each_record(event, lambda record: replay(services(), record.body))
