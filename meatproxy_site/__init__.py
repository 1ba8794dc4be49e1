"""Settings, access and the doors: MCP tools, the board and the command line."""
