"""The queues, on SQS."""

from collections.abc import Mapping, Sequence

from memoryops.platform.aws.clients import Aws
from memoryops.platform.errors import Unavailable
from memoryops.platform.queue import QueueName

_MAX_BATCH = 10


class SqsQueue:
    def __init__(self, aws: Aws, urls: Mapping[str, str]) -> None:
        self._aws = aws
        self._urls = urls

    def send(self, queue: QueueName, bodies: Sequence[str], delay_seconds: int = 0) -> None:
        refused = 0
        with self._aws.calling("sqs") as sqs:
            for start in range(0, len(bodies), _MAX_BATCH):
                entries = [
                    {"Id": str(position), "MessageBody": body, "DelaySeconds": delay_seconds}
                    for position, body in enumerate(bodies[start : start + _MAX_BATCH])
                ]
                # A batch can partly fail under HTTP 200.
                refused += len(
                    sqs.send_message_batch(QueueUrl=self._urls[queue], Entries=entries).get("Failed", ())
                )
        if refused:
            raise Unavailable(f"SQS refused {refused} of {len(bodies)} messages.")

    def postpone(self, queue_arn: str, receipt_handle: str, seconds: int) -> None:
        name = queue_arn.rpartition(":")[2]
        (url,) = (url for url in self._urls.values() if url.endswith(f"/{name}"))
        with self._aws.calling("sqs") as sqs:
            sqs.change_message_visibility(
                QueueUrl=url, ReceiptHandle=receipt_handle, VisibilityTimeout=seconds
            )

    def ping(self) -> None:
        with self._aws.calling("sqs") as sqs:
            sqs.get_queue_attributes(QueueUrl=self._urls["interactive"], AttributeNames=["QueueArn"])
