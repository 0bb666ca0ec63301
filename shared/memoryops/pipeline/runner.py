"""Runs one job. A message may come twice, late, or never: the job's row decides what happens."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from memoryops.core.transaction import Transaction, transaction
from memoryops.pipeline.outbox import LEASE, THIS_JOB, JobKind, JobMessage, enqueue, send
from memoryops.platform import telemetry
from memoryops.platform.errors import ProviderError
from memoryops.platform.services import Services
from memoryops.platform.session import LockMode, Prepared

RETRY_DELAYS_SECONDS = (1, 4, 16)
MAX_ATTEMPTS = len(RETRY_DELAYS_SECONDS) + 1
_MOST_HOPS = 10
_WRITE_LOCKS: dict[JobKind, LockMode] = {"sift_events": "exclusive"}


@dataclass(frozen=True)
class Job:
    id: UUID
    kind: JobKind
    target_id: UUID | None
    further_targets: Sequence[UUID] = ()


@dataclass(frozen=True)
class Continue:
    """Returned by a job that did one batch and has more. It runs again, with this as its target."""

    after: UUID | None = None


JobHandler = Callable[[Transaction, Job], Continue | None]


def retry_delay(deliveries: int) -> int:
    return RETRY_DELAYS_SECONDS[min(deliveries, len(RETRY_DELAYS_SECONDS)) - 1]


def wait_asked_for(error: Exception) -> int:
    return math.ceil(error.retry_after) if isinstance(error, ProviderError) else 0


def run_job(
    services: Services,
    message: JobMessage,
    handlers: Mapping[JobKind, JobHandler],
    has_time: Callable[[], bool],
) -> None:
    """Raises if the job should be delivered again."""
    if job := _claim(services, message):
        run_claimed(services, message, job, handlers[job.kind], has_time)


def run_claimed(
    services: Services, message: JobMessage, job: Job, handler: JobHandler, has_time: Callable[[], bool]
) -> None:
    """For a job whose attempt has been counted."""
    try:
        with telemetry.timed("JobDuration"):
            while progress := _step(services, message, job, handler):
                if not has_time():
                    send_on(services, message)
                    return
                job = replace(job, target_id=progress.after)
    except Exception as error:
        with transaction(services, message.workspace_id) as tx:
            tx.execute(
                f"UPDATE jobs SET error = %(error)s, resend_at = resend_at + %(wait)s WHERE {THIS_JOB}",
                job_id=job.id,
                wait=timedelta(seconds=wait_asked_for(error)),
                error=telemetry.describe(error),
            )
        raise


def give_up(services: Services, message: JobMessage) -> None:
    """Handles a message that the queue stopped delivering."""
    with transaction(services, message.workspace_id) as tx:
        job = tx.first(
            f"SELECT attempts FROM jobs WHERE {THIS_JOB} AND failed_at IS NULL FOR UPDATE",
            job_id=message.job_id,
        )
        if job is None:
            return
        if job["attempts"] >= MAX_ATTEMPTS:
            _bury(tx, message.job_id)
        else:
            # Not its own fault: the database was down, or another job killed the worker first.
            tx.execute(f"UPDATE jobs SET resend_at = %(now)s WHERE {THIS_JOB}", job_id=message.job_id)


def send_on(services: Services, message: JobMessage) -> None:
    """Lambda halts a chain of 16 invocations, so now and then the sweep must start a new one."""
    if message.hops < _MOST_HOPS:
        with transaction(services, message.workspace_id, durable=False) as tx:
            lease = f"UPDATE jobs SET resend_at = %(now)s + %(lease)s WHERE {THIS_JOB} RETURNING priority"
            for priority in tx.column(lease, job_id=message.job_id, lease=LEASE):
                send(tx, message.job_id, priority, hops=message.hops + 1)


def _claim(services: Services, message: JobMessage) -> Job | None:
    # Committed before the work, so that a job which kills its worker still runs out of attempts.
    with transaction(services, message.workspace_id, durable=False) as tx:
        job = tx.first(
            Prepared(
                f"""SELECT id, kind, priority, attempts, target_id, further_targets FROM jobs
                    WHERE {THIS_JOB} AND failed_at IS NULL FOR UPDATE"""
            ),
            job_id=message.job_id,
        )
        if job is None:
            return None
        if job["attempts"] and job["further_targets"]:
            # A group that failed is broken up, so that a bad target fails alone.
            enqueue(tx, job["kind"], [job["target_id"], *job["further_targets"]], job["priority"])
            tx.execute(f"DELETE FROM jobs WHERE {THIS_JOB}", job_id=message.job_id)
            return None
        if job["attempts"] >= MAX_ATTEMPTS:
            _bury(tx, message.job_id)
            return None
        tx.execute(
            Prepared(f"UPDATE jobs SET attempts = attempts + 1, resend_at = %(until)s WHERE {THIS_JOB}"),
            job_id=message.job_id,
            until=tx.now + LEASE,
        )
        return Job(job["id"], job["kind"], job["target_id"], job["further_targets"])


def _step(services: Services, message: JobMessage, job: Job, handler: JobHandler) -> Continue | None:
    # The result and the job's end commit together. If a crash loses both, the job runs again.
    mode = _WRITE_LOCKS.get(job.kind, "shared")
    with transaction(services, message.workspace_id, durable=False, write_lock=mode) as tx:
        if tx.first(Prepared(f"SELECT id FROM jobs WHERE {THIS_JOB} FOR UPDATE"), job_id=job.id) is None:
            return None
        progress = handler(tx, job)
        if progress is None:
            tx.execute(Prepared(f"DELETE FROM jobs WHERE {THIS_JOB}"), job_id=job.id)
        else:
            tx.execute(
                f"""UPDATE jobs SET target_id = %(after)s, attempts = 1, error = NULL, resend_at = %(now)s
                    WHERE {THIS_JOB}""",
                job_id=job.id,
                after=progress.after,
            )
        return progress


def _bury(tx: Transaction, job_id: UUID) -> None:
    tx.execute(
        f"UPDATE jobs SET failed_at = %(now)s, error = coalesce(error, %(silent)s) WHERE {THIS_JOB}",
        job_id=job_id,
        silent="The worker died or ran out of time.",
    )
    telemetry.count("DeadLetters")
    telemetry.logger.error("A job became a dead letter", job_id=job_id, workspace_id=tx.workspace_id)
