"""CORS headers. One function answers every preflight, so they do not depend on the route."""

from collections.abc import Collection


def headers(origin: str | None, allowed: Collection[str]) -> dict[str, str]:
    if not allowed:
        return {}
    if origin is None or (origin not in allowed and "*" not in allowed):
        return {"Vary": "Origin"}
    return {
        "Vary": "Origin",
        "Access-Control-Allow-Origin": origin if origin in allowed else "*",
        "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
        "Access-Control-Allow-Headers": (
            "Authorization, Content-Type, Idempotency-Key, If-Match, X-Admin-Token, X-API-Key, X-Session-ID,"
            " MCP-Protocol-Version, Mcp-Method, Mcp-Name"
        ),
        "Access-Control-Expose-Headers": "ETag, Retry-After, X-Next-Cursor, X-Request-ID",
        "Access-Control-Max-Age": "600",
    }
