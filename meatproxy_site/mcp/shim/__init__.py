"""`meat-proxy mcp`: MCP on stdio, relayed to the server. Nothing here imports Django."""

# Goes with each request, URL-encoded: runtime, session_id (the shim's credential), cwd and pid.
CALLER_HEADER = "meat-proxy-caller"
# On another machine than the server's, the key in a call's `_meta` for what its paths mean there.
LOCATED_META = "meat-proxy/located"
# Each message of a JSON-RPC batch may park, so one request must not bring thousands.
BATCH_MESSAGES = 100
