"""MCP for clients that do not speak Streamable HTTP. Each message is passed on to `POST /mcp`."""
