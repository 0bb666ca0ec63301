"""Each night: starts a decay job for every workspace."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.lifecycle.decay import DECAY
from memoryops_functions.invocation import Event, observed, services


@observed
def handler(event: Event, context: LambdaContext) -> None:
    DECAY.start_everywhere(services())
