"""Turns an API key or the admin token into a caller."""

import hmac
from datetime import timedelta
from uuid import UUID

from memoryops.core.audit import Audit
from memoryops.core.caller import Caller, Origin, Reach
from memoryops.core.models import Setup
from memoryops.platform.errors import Unauthorized
from memoryops.platform.services import Services
from memoryops.platform.session import Row
from memoryops.workspaces import credentials

_INVALID = "The API key is not valid."
_LAST_USED_PRECISION = timedelta(minutes=1)
_MAX_REMEMBERED = 10_000

_KEY = """SELECT k.*, w.config, w.outgoing_embedding FROM api_keys k JOIN workspaces w USING (workspace_id)
          WHERE workspace_id = %(workspace_id)s AND k.lookup = %(lookup)s AND w.deleted_at IS NULL"""
_THIS_KEY = "workspace_id = %(workspace_id)s AND id = %(id)s"
_MARK_USED = f"UPDATE api_keys SET last_used_at = %(now)s WHERE {_THIS_KEY}"
_KEEP_PROOF = f"UPDATE api_keys SET proof = %(proof)s WHERE {_THIS_KEY}"

# By each key's digest. It saves a warm process a round trip.
_workspaces: dict[bytes, UUID] = {}


def authenticate(services: Services, key: str | None, origin: Origin) -> Caller:
    """Revocation and expiry are read on every call."""
    if not key:
        raise Unauthorized("Send an API key in X-API-Key, or as a Bearer token.")
    digest = credentials.digest(key)
    workspace_id = _workspaces.get(digest) or _find_workspace(services, key)
    now = services.clock()
    rows = services.database.at_once(workspace_id, _KEY, lookup=credentials.lookup(key))
    if not rows or not _is_genuine(services, key, rows[0]):
        raise Unauthorized(_INVALID)
    (row,) = rows
    expired = row["expires_at"] is not None and row["expires_at"] <= now
    refusal = "was revoked" if row["revoked_at"] else "has expired" if expired else None
    if not refusal and (row["last_used_at"] is None or now - row["last_used_at"] > _LAST_USED_PRECISION):
        services.database.at_once(workspace_id, _MARK_USED, id=row["id"], now=now)
    if len(_workspaces) >= _MAX_REMEMBERED:
        _workspaces.clear()
    _workspaces[digest] = workspace_id
    reach = Reach(row["namespace"], row["agent_id"], row["user_id"])
    caller = Caller(workspace_id, f"key:{row['id']}", row["role"], origin, Setup.of(row), reach)
    if refusal:
        error = Unauthorized(f"The API key {refusal}.")
        Audit(services, caller, "key.authenticate", "RETRIEVE").record_failure(error)
        raise error
    return caller


def authenticate_operator(
    services: Services, token: str | None, workspace_id: UUID, origin: Origin
) -> Caller:
    """Whoever holds the admin token, as an admin of the given workspace."""
    if not token or not hmac.compare_digest(token.encode(), services.admin_token().encode()):
        raise Unauthorized("X-Admin-Token is missing or wrong.")
    return Caller(workspace_id, "operator", "admin", origin)


def _is_genuine(services: Services, key: str, row: Row) -> bool:
    """Argon2id runs once for a key. Once for each process would stall every new one, just when load peaks."""
    proof = credentials.proof(key, row["secret_hash"])
    if hmac.compare_digest(proof, row["proof"] or b""):
        return True
    if is_genuine := credentials.matches(key, row["secret_hash"]):
        services.database.at_once(row["workspace_id"], _KEEP_PROOF, id=row["id"], proof=proof)
    return is_genuine


def _find_workspace(services: Services, key: str) -> UUID:
    if credentials.KEY_PATTERN.fullmatch(key):
        (row,) = services.database.at_once(None, "SELECT key_workspace(%(key)s)", key=credentials.lookup(key))
        if isinstance(found := row["key_workspace"], UUID):
            return found
    raise Unauthorized(_INVALID)
