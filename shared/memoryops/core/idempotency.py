"""`Idempotency-Key`: a repeated request gets the first one's reply, and does nothing again."""

import hashlib
import hmac
import json
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from pydantic_core import to_json

from memoryops.core.caller import Caller
from memoryops.core.transaction import Transaction
from memoryops.platform.errors import Conflict
from memoryops.platform.queries import Query

KEPT_FOR = timedelta(hours=24)
SECRET_NOT_KEPT = "This request was already carried out. Its reply held a key, and keys are shown only once."
ERASED = ""
"""In place of a reply that held what was erased. The row stays, or a retry would store it again."""

_THIS_KEY = "workspace_id = %(workspace_id)s AND key_digest = %(key)s"


_CLAIM = Query(
    "claim_key",
    """INSERT INTO idempotent_replies (workspace_id, key_digest, request_digest, expires_at)
       VALUES (%(workspace_id)s, %(key)s, %(request)s, 'infinity') ON CONFLICT DO NOTHING RETURNING true""",
)
_KEEP = Query(
    "keep_reply", f"UPDATE idempotent_replies SET reply = %(reply)s, expires_at = %(until)s WHERE {_THIS_KEY}"
)


class Idempotency:
    def __init__(self, caller: Caller, key: str, action: str, arguments: Mapping[str, Any]) -> None:
        # Per caller: a narrower key must not be able to replay a wider one's reply.
        self._key = hashlib.sha256(f"{caller.actor} {key}".encode()).digest()
        # Keyed, so that the stored digest gives away nothing about a secret in the request.
        request = json.dumps([action, arguments], sort_keys=True)
        self._request = hmac.digest(key.encode(), request.encode(), "sha256")

    def earlier_reply(self, tx: Transaction) -> str | None:
        """Claims the key for this transaction, or waits for the one that has it and returns its reply."""
        if tx.execute(_CLAIM, key=self._key, request=self._request):
            return None
        earlier = tx.one(f"SELECT * FROM idempotent_replies WHERE {_THIS_KEY}", key=self._key)
        if earlier["request_digest"] != self._request:
            raise Conflict("This Idempotency-Key was already used for a different request.")
        if earlier["reply"] is None:
            raise Conflict(SECRET_NOT_KEPT)
        if earlier["reply"] == ERASED:
            raise Conflict("This request was already carried out, and its reply has since been erased.")
        return str(earlier["reply"])

    def keep(self, tx: Transaction, reply: str | None) -> None:
        """None is for a reply that held a secret."""
        tx.send(_KEEP, key=self._key, reply=reply, until=tx.now + KEPT_FOR)


def blank_replies(tx: Transaction, ids: Collection[UUID], user_id: str | None = None) -> int:
    """Erases the stored replies that name any of these ids, or this user. Returns how many."""
    return tx.execute(
        """UPDATE idempotent_replies SET reply = %(erased)s WHERE workspace_id = %(workspace_id)s AND (
               strpos(reply, %(user)s) > 0 OR EXISTS (
                   SELECT FROM regexp_matches(reply, '[0-9a-f-]{36}', 'g') found
                   WHERE found[1] = ANY(%(ids)s)))""",
        erased=ERASED,
        user=user_id and f'"user_id":{to_json(user_id).decode()}',
        ids=[str(each) for each in ids],
    )


def expire(tx: Transaction) -> None:
    tx.execute(
        "DELETE FROM idempotent_replies WHERE workspace_id = %(workspace_id)s AND expires_at < %(now)s"
    )
