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
    with connected(settings.url, admin_token=settings.admin_token.get_secret_value().strip()) as api:
        key = api.workspace.create(_NAME)["api_key"]
    with connected(settings.url, key) as api:
        try:
            _run_main_path(api)
        finally:
            api.workspace.delete(_NAME)


def _run_main_path(api: Api) -> None:
    _check("The service is ready", api.health.ready()["status"] != "unavailable")
    with progress("Sending webhooks, and waiting for their jobs"):
        sent = send_week(api)
        wait_for_jobs(api)
    stats = api.workspace.stats()
    _check("Every webhook became a memory", stats["by_source"].get("github") == sent)
    _check("No job failed", stats["dead_letters"] == 0)
    reply = api.retrieve(_QUESTION, limit=3, token_budget=600)
    _check("Both search legs ran", not reply["degraded"])
    _check(
        "A memory was found by meaning, within the budget",
        _ANSWER in reply["context"] and reply["total_tokens"] <= 600,
    )
    _check("Its trace was stored", bool(api.retrieval.trace(reply["query_id"])["candidates"]))


def _check(claim: str, holds: bool) -> None:
    if not holds:
        raise ApiError(f"This check failed: {claim}.")
    say(f"ok  {claim}")
