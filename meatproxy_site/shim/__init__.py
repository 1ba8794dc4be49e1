"""`meat-proxy mcp`: MCP on stdio, relayed to the server. Nothing here imports Django."""

# Goes with each request, URL-encoded: runtime, session_id (the shim's credential), cwd and pid.
CALLER_HEADER = "meat-proxy-caller"
