"""What every client is told about the server."""

from typing import NamedTuple

from rooms.home import credentials
from rooms.home.config import config

SERVER_NAME = "meat-proxy"
# The talk and team groups, which change only Meat Proxy's own records. Every other tool keeps the client's prompt.
PRE_APPROVED = (
    *("send", "wait", "history", "claim", "release"),
    *("who", "rename", "session_update", "session_ask", "message_ack", "message_status"),
)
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
    made = (config().home / credentials.AGENT_TOKEN).exists()
    return Connection(config().url, credentials.read(credentials.AGENT_TOKEN) if made else NO_TOKEN_YET)
