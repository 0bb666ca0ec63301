"""The topology's queues, on SQS. Messages hold only ids."""

from aws_cdk import Duration
from aws_cdk import aws_sqs as sqs
from constructs import Construct

from infra.policies import acknowledge
from memoryops_functions.topology import FUNCTIONS


class Queues(Construct):
    def __init__(self, scope: Construct) -> None:
        super().__init__(scope, "Queues")
        self.by_name: dict[str, sqs.Queue] = {}
        consumers = {queue: function for function in FUNCTIONS for queue in function.queues}
        dead_letter_queues = {queue.dead_letter_queue for queue in consumers}
        for queue in sorted(consumers, key=lambda queue: queue.name not in dead_letter_queues):
            redrive = None
            if queue.dead_letter_queue:
                redrive = sqs.DeadLetterQueue(
                    queue=self.by_name[queue.dead_letter_queue], max_receive_count=queue.max_receives
                )
            # A message keeps its age when it moves, so a dead-letter queue must keep it longer.
            is_last_resort = queue.name in dead_letter_queues
            retention = (
                Duration.days(14) if is_last_resort else Duration.days(4) if redrive else Duration.hours(1)
            )
            self.by_name[queue.name] = sqs.Queue(
                self,
                queue.name,
                visibility_timeout=Duration.seconds(6 * consumers[queue].timeout_seconds),
                retention_period=retention,
                dead_letter_queue=redrive,
                encryption=sqs.QueueEncryption.SQS_MANAGED,
                enforce_ssl=True,
            )
            if not (redrive or is_last_resort):
                acknowledge(
                    self.by_name[queue.name], "SQS3", "The sweep sends anew whatever is still undone."
                )
