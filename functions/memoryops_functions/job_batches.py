"""SQS batches of job messages. Each record succeeds or fails alone."""

from collections.abc import Callable

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from pydantic import ValidationError

from memoryops.pipeline.outbox import JobMessage
from memoryops.platform import telemetry
from memoryops_functions.invocation import Event


def for_each_job(event: Event, handle: Callable[[JobMessage, SQSRecord], None]) -> PartialItemFailureResponse:
    def handle_record(record: SQSRecord) -> None:
        try:
            message = JobMessage.model_validate_json(record.body)
        except ValidationError as error:
            # No retry can mend it, and no job is lost with it: the sweep sends from the table.
            telemetry.log_failure("A message that names no job was dropped", error)
            return
        with telemetry.logger.append_context_keys(workspace_id=message.workspace_id, job_id=message.job_id):
            try:
                handle(message, record)
            except Exception as error:
                telemetry.log_failure("A job failed", error)
                raise

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return process_partial_response(event, handle_record, processor)
