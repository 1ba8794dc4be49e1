"""What to put in other MCP clients' settings."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from bridge.installing.entries.connection import SERVER_NAME, TOOL_TIMEOUT_S, connection, headers_command, shim
from rooms.home import credentials
from rooms.home.config import config

Entry = Mapping[str, Any]
# The shim's first answer waits for a server that may be starting for the first time.
STARTUP_S = 60
# An editor may start the shim anywhere, and puts the open folder in place of this.
WORKSPACE = ("--room", "${workspaceFolder}")


class Client(NamedTuple):
    file: str
    table: str = "mcpServers"
    # The keys that it wants for both transports, and for one of them.
    both: Entry = {}
    stdio: Entry = {}
    http: Entry = {}
    url_key: str = "url"
    # For a client that can run a command to get the token. Any other has it in its settings.
    headers_command_key: str = ""
    shim_flags: tuple[str, ...] = ()


GENERIC = "generic"
CLIENTS = {
    "claude": Client(
        ".mcp.json in the project",
        both={"timeout": TOOL_TIMEOUT_S * 1000},
        stdio={"type": "stdio"},
        http={"type": "http"},
        headers_command_key="headersHelper",
    ),
    "codex": Client(
        "~/.codex/config.toml",
        "mcp_servers",
        both={"tool_timeout_sec": TOOL_TIMEOUT_S, "omit_tools_from": ["deferred", "code_mode"]},
        stdio={"startup_timeout_sec": STARTUP_S},
        headers_command_key="http_headers_helper",
    ),
    "cursor": Client("~/.cursor/mcp.json", stdio={"type": "stdio"}, shim_flags=WORKSPACE),
    "gemini": Client("~/.gemini/settings.json", both={"timeout": TOOL_TIMEOUT_S * 1000}, url_key="httpUrl"),
    "vscode": Client(
        "your user mcp.json (the command MCP: Open User Configuration)",
        "servers",
        stdio={"type": "stdio"},
        http={"type": "http"},
        shim_flags=WORKSPACE,
    ),
    "zed": Client("Zed's settings.json", "context_servers"),
    GENERIC: Client("your client's MCP settings"),
}


def snippet(name: str, *, http: bool) -> str:
    client = CLIENTS[name]
    entry = {**(_over_http(name, client) if http else _through_shim(name, client)), **client.both}
    settings = {client.table: {SERVER_NAME: entry}}
    if client.file.endswith(".toml"):
        import tomlkit

        return tomlkit.dumps(settings).rstrip()
    return json.dumps(settings, indent=2)


def _over_http(name: str, client: Client) -> Entry:
    credentials.create_home()  # So that the token printed now is the one that a later server has.
    key = client.headers_command_key
    credential: Entry = {key: headers_command(name)} if key else {"headers": connection().headers}
    return {**client.http, client.url_key: connection().mcp_url, **credential}


def _through_shim(name: str, client: Client) -> Entry:
    runtime = () if name == GENERIC else ("--runtime", name)
    moved = {"MEATPROXY_HOME": str(config().home), "MEATPROXY_PORT": str(config().port)}
    variables = {name: value for name, value in moved.items() if os.environ.get(name)}
    return {**client.stdio, **shim(*runtime, *client.shim_flags), **({"env": variables} if variables else {})}
