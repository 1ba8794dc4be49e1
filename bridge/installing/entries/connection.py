"""What every client is told about the server."""

from typing import Any, NamedTuple

from rooms.home import command_lines, credentials, interpreter
from rooms.home.config import config

SERVER_NAME = "meat-proxy"
# A minute over the longest wait that a tool accepts.
TOOL_TIMEOUT_S = 660
NO_TOKEN_YET = "<token>"


class Connection(NamedTuple):
    url: str
    token: str

    @property
    def mcp_url(self) -> str:
        return f"{self.url}/mcp"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


def connection() -> Connection:
    """The one source of the address and token that get installed. It creates nothing, so a dry run can use it."""
    return Connection(config().url, credentials.for_agents() if credentials.agents_file().exists() else NO_TOKEN_YET)


def shim(*flags: str) -> dict[str, Any]:
    """The command of `meat-proxy mcp`. An app that is started from a dock has none of the shell's PATH or variables."""
    command, *arguments = interpreter.meat_proxy("mcp", *flags)
    return {"command": command, "args": arguments}


def headers_command(client: str) -> str:
    """The shell command that gives a client the token."""
    return command_lines.for_system_shell(
        [*interpreter.running("bridge.installing.headers"), client, str(config().home)]
    )


def shim_for(client: str) -> dict[str, Any]:
    """As `install` writes it. It tells another machine's server what a path means here, and it ignores any proxy."""
    return shim("--runtime", client) | {"env": {"MEATPROXY_HOME": str(config().home)}}
