"""Each minute: sends stranded jobs again and clears what has expired."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.lifecycle.sweep import sweep
from memoryops_functions.invocation import Event, observed, services


@observed
def handler(event: Event, context: LambdaContext) -> None:
    sweep(services(), queue_was_lost=event.get("detail", {}).get("queue_was_lost", False))
