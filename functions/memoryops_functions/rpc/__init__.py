"""The MCP door. The official SDK is built on a long-lived ASGI app, which a Lambda is not."""
