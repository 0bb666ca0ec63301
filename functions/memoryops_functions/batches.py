"""SQS batches. Each record succeeds or fails alone."""

from collections.abc import Callable

from aws_lambda_powertools.utilities.batch import BatchProcessor, EventType, process_partial_response
from aws_lambda_powertools.utilities.batch.types import PartialItemFailureResponse
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord
from pydantic import ValidationError

from memoryops.pipeline.outbox import JobMessage
from memoryops.platform import telemetry
from memoryops_functions.invocation import Event


def for_each_record(event: Event, handle: Callable[[SQSRecord], None]) -> PartialItemFailureResponse:
    def logged(record: SQSRecord) -> None:
        try:
            handle(record)
        except Exception as error:
            telemetry.log_failure("A message could not be handled", error)
            raise
        finally:
            telemetry.logger.remove_keys(JobMessage.model_fields)

    return process_partial_response(
        event, logged, BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    )


def for_each_job(event: Event, handle: Callable[[JobMessage, SQSRecord], None]) -> PartialItemFailureResponse:
    def handle_job(record: SQSRecord) -> None:
        try:
            message = JobMessage.model_validate_json(record.body)
        except ValidationError as error:
            # No retry can mend it, and no job is lost with it: the sweep sends from the table.
            telemetry.log_failure("A message that names no job was dropped", error)
            return
        telemetry.logger.append_keys(**dict(message))
        handle(message, record)

    return for_each_record(event, handle_job)
