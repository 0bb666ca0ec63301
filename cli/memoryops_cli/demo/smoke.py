"""`memoryops smoke`: the main path against a live service, in a workspace that is deleted afterwards."""

from memoryops.platform.errors import SetupError
from memoryops.platform.settings import load_settings
from memoryops_cli.api import Api, ApiError, connected
from memoryops_cli.demo.sending import send_week, wait_for_jobs
from memoryops_cli.display import progress, say

_NAME = "smoke test"
# It shares no word with its answer, so only the vectors can find that.
_QUESTION = "double billing of shoppers"
_ANSWER = "charged twice"


def smoke() -> None:
    """Check the service at MEMORYOPS_URL from end to end. It needs MEMORYOPS_ADMIN_TOKEN."""
    settings = load_settings()
    if settings.admin_token is None:
        raise SetupError("Set MEMORYOPS_ADMIN_TOKEN.")
    operator = {"X-Admin-Token": settings.admin_token.get_secret_value().strip().encode()}
    with connected(settings.url) as api:
        key = api.call("POST", "/v1/workspaces", json={"name": _NAME}, headers=operator)["api_key"]
    with connected(settings.url, key) as api:
        try:
            _run_main_path(api)
        finally:
            api.call("DELETE", "/v1/workspaces/me", params={"name": _NAME})


def _run_main_path(api: Api) -> None:
    _check("The service is ready", api.call("GET", "/health/ready")["status"] != "unavailable")
    with progress("Sending webhooks, and waiting for their jobs"):
        sent = send_week(api)
        wait_for_jobs(api)
    stats = api.call("GET", "/v1/workspaces/me/stats")
    _check("Every webhook became a memory", stats["by_source"].get("github") == sent)
    _check("No job failed", stats["dead_letters"] == 0)
    reply = api.call("POST", "/v1/retrieve", json={"query": _QUESTION, "limit": 3, "token_budget": 600})
    _check("Both search legs ran", not reply["degraded"])
    _check(
        "A memory was found by meaning, within the budget",
        _ANSWER in reply["context"] and reply["total_tokens"] <= 600,
    )
    _check(
        "Its trace was stored", bool(api.call("GET", f"/v1/retrieve/trace/{reply['query_id']}")["candidates"])
    )


def _check(claim: str, holds: bool) -> None:
    if not holds:
        raise ApiError(f"This check failed: {claim}.")
    say(f"ok  {claim}")
