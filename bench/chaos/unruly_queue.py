"""`memoryops`, with queues that double, delay and shuffle their messages while a certain file exists."""

import random
from pathlib import Path

from memoryops_cli.main import main
from memoryops_runtime import supervisor
from memoryops_runtime.frames import Kind
from memoryops_runtime.queues import Queues

SWITCH = "unruly"


class UnrulyQueues(Queues):
    def call(self, kind, arguments):
        if kind != Kind.SEND or not Path(SWITCH).exists():
            return super().call(kind, arguments)
        name, bodies, delay = arguments
        for body in bodies * 2:
            super().call(kind, [name, [body], delay + random.choice([0, 0, random.uniform(0, 5)])])
        return None


if __name__ == "__main__":
    supervisor.Queues = UnrulyQueues
    main()
