"""Records the jobs that the queues gave up on."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.pipeline.runner import give_up
from memoryops_functions.batches import for_each_job
from memoryops_functions.invocation import Event, observed, services


@observed
def handler(event: Event, context: LambdaContext) -> object:
    return for_each_job(event, lambda message, _: give_up(services(), message))
