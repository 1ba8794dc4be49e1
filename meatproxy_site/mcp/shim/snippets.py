"""What to put in other MCP clients' settings."""

import json
import os

from bridge.clients import registry
from bridge.clients.contract import Client, Json, Snippet
from bridge.installing.entries.connection import SERVER_NAME, connection, headers_command, shim
from rooms.home import credentials
from rooms.home.config import config

# An editor may start the shim anywhere, and puts the open folder in place of this.
WORKSPACE = ("--room", "${workspaceFolder}")


GENERIC = "generic"
CLIENTS = {
    **{name: client.snippet for name, client in registry.CLIENTS.items()},
    # These have only the tools, and no folder of their own.
    "cursor": Snippet("~/.cursor/mcp.json", stdio={"type": "stdio"}, shim_flags=WORKSPACE),
    "vscode": Snippet(
        "your user mcp.json (the command MCP: Open User Configuration)",
        "servers",
        stdio={"type": "stdio"},
        http={"type": "http"},
        shim_flags=WORKSPACE,
    ),
    "zed": Snippet("Zed's settings.json", "context_servers"),
    GENERIC: Client.snippet,
}


def snippet(name: str, *, http: bool) -> str:
    client = CLIENTS[name]
    entry = {**(_over_http(name, client) if http else _through_shim(name, client)), **client.both}
    settings = {client.table: {SERVER_NAME: entry}}
    if client.file.endswith(".toml"):
        import tomlkit

        return tomlkit.dumps(settings).rstrip()
    return json.dumps(settings, indent=2)


def _over_http(name: str, client: Snippet) -> Json:
    credentials.create_home()  # So that the token printed now is the one that a later server has.
    key = client.headers_command_key
    credential: Json = {key: headers_command(name)} if key else {"headers": connection().headers}
    return {**client.http, client.url_key: connection().mcp_url, **credential}


def _through_shim(name: str, client: Snippet) -> Json:
    flags = () if name == GENERIC else ("--runtime", name)
    moved = {"MEATPROXY_HOME": str(config().home), "MEATPROXY_PORT": str(config().port)}
    variables = {name: value for name, value in moved.items() if os.environ.get(name)}
    entry = shim(*flags, *client.shim_flags) | ({"env": variables} if variables else {})
    return {**client.stdio, **client.spelled(entry)}
