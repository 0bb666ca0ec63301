"""Runs jobs from the queues."""

from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext

from memoryops.ingest.interpretation import interpret_event, reinterpret_event
from memoryops.ingest.replay import replay_events
from memoryops.lifecycle.decay import decay
from memoryops.lifecycle.purge import purge_workspace
from memoryops.memories.embedding import embed_memory, embed_workspace
from memoryops.pipeline.outbox import JobKind, JobMessage
from memoryops.pipeline.runner import MAX_ATTEMPTS, JobHandler, retry_delay, run_job
from memoryops.search.opensearch.sync import sync_index
from memoryops_functions.batches import for_each_job
from memoryops_functions.invocation import Event, observed, services

HANDLERS: dict[JobKind, JobHandler] = {
    "embed_memory": embed_memory,
    "embed_workspace": embed_workspace,
    "interpret_event": interpret_event,
    "reinterpret_event": reinterpret_event,
    "replay_events": replay_events,
    "decay": decay,
    "purge_workspace": purge_workspace,
    "sync_index": sync_index,
}

# Enough for one more step at the database's statement time-out.
_RESERVE_MS = 30_000


@observed
def handler(event: Event, context: LambdaContext) -> object:
    def has_time() -> bool:
        return context.get_remaining_time_in_millis() > _RESERVE_MS

    def run(message: JobMessage, record: SQSRecord) -> None:
        if not has_time():
            return  # Its row stays, so the sweep sends it again, and it has used no attempt.
        try:
            run_job(services(), message, HANDLERS, has_time)
        except Exception:
            deliveries = int(record.attributes.approximate_receive_count)
            # After its last delivery a message moves to the dead-letter queue as soon as it is visible.
            delay = retry_delay(deliveries) if deliveries < MAX_ATTEMPTS else 0
            services().queue.postpone(record.event_source_arn, record.receipt_handle, delay)
            raise

    return for_each_job(event, run)
