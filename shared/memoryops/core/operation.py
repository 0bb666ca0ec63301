"""A use case, with the rules under which any door may call it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import TypeAdapter

from memoryops.core import rate_limits
from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, Role
from memoryops.core.config import Bucket
from memoryops.core.idempotency import Idempotency
from memoryops.core.policy import Policy, PurposeRequest
from memoryops.core.schema import Reply, Request, validate
from memoryops.core.transaction import Transaction
from memoryops.ledger.entries import Subject, Verb
from memoryops.platform.services import Services
from memoryops.platform.session import LockMode

T = TypeVar("T")
RequestT = TypeVar("RequestT", bound=Request)
ReplyT = TypeVar("ReplyT", bound=Reply | None)
UseCase = Callable[[Transaction, Caller, RequestT], ReplyT]


@dataclass(frozen=True)
class Call:
    """A request as a door received it. It is read only after the caller is admitted."""

    read_arguments: Callable[[], dict[str, Any]]
    from_text: bool = False
    idempotency_key: str | None = None


@dataclass(frozen=True)
class Operation(Generic[RequestT, ReplyT]):
    name: str
    verb: Verb
    role: Role
    bucket: Bucket | None
    reply_holds_key: bool
    write_lock: LockMode | None
    use_case: UseCase[RequestT, ReplyT]
    request_type: type[RequestT]
    reply_type: type[ReplyT]

    def perform(self, services: Services, caller: Caller, call: Call, render: Callable[[ReplyT], T]) -> T:
        """Rate limit, role, validation, idempotency, the work and its ledger entry: alike at every door.

        `render` runs before the commit, so that work whose reply cannot be sent is undone.
        """
        audit = Audit(services, caller, self.name, self.verb)
        with audit.recording_failure():
            if self.bucket is not None:
                rate_limits.take(services, caller, self.bucket)
            caller.require(self.role, self.name)
            arguments = call.read_arguments()
            request = validate(self.request_type, arguments, from_text=call.from_text)
            audit.request = request
            caller.check_workspace(request)
            with audit.transaction(self.write_lock) as tx:
                if self.verb in ("SEARCH", "RETRIEVE"):
                    tx.mark_as_read()
                    tx.police(self._policy(caller, request))
                if call.idempotency_key is None:
                    return render(self.use_case(tx, caller, request))
                idempotency = Idempotency(caller, call.idempotency_key, self.name, arguments)
                return render(self._once(tx, caller, request, idempotency))

    def _policy(self, caller: Caller, request: RequestT) -> Policy | None:
        """A writer may change a record's governance, and so is policed only where it states a purpose."""
        stated = (request.purpose, request.jurisdiction) if isinstance(request, PurposeRequest) else ()
        is_policed = any(stated) or not caller.has_role("writer")
        return caller.config.policy(*stated) if is_policed else None

    def _once(self, tx: Transaction, caller: Caller, request: RequestT, idempotency: Idempotency) -> ReplyT:
        codec = TypeAdapter(self.reply_type)
        if (earlier := idempotency.earlier_reply(tx)) is not None:
            tx.subject = Subject("earlier_reply")
            return codec.validate_json(earlier)
        reply = self.use_case(tx, caller, request)
        if not self.reply_holds_key:
            idempotency.keep(tx, codec.dump_json(reply).decode())
        return reply


def operation(
    name: str,
    verb: Verb,
    *,
    role: Role,
    bucket: Bucket | None = "api",
    reply_holds_key: bool = False,
    write_lock: LockMode | None = None,
) -> Callable[[UseCase[RequestT, ReplyT]], Operation[RequestT, ReplyT]]:
    """Declares a function of `(tx, caller, request)` to be a use case. Its annotations are its schema."""

    def declare(use_case: UseCase[RequestT, ReplyT]) -> Operation[RequestT, ReplyT]:
        hints = get_type_hints(use_case)
        mode = write_lock or (None if verb in ("SEARCH", "RETRIEVE") else "shared")
        return Operation(
            name, verb, role, bucket, reply_holds_key, mode, use_case, hints["request"], hints["return"]
        )

    return declare
