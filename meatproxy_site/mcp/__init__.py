"""The MCP door: JSON-RPC over streamable HTTP."""
