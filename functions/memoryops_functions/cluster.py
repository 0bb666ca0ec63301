"""Each night: starts a promotion job for every workspace."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.lifecycle.promotion import PROMOTION
from memoryops_functions.invocation import Event, observed, services


@observed
def handler(event: Event, context: LambdaContext) -> None:
    PROMOTION.start_everywhere(services())
