"""The clients whose hooks we speak. Nothing here imports Django."""

from collections.abc import Mapping
from typing import Any, Protocol

from bridge.clients.claude import hooks as claude
from bridge.clients.codex import hooks as codex


class Dialect(Protocol):
    NAME: str
    TOOL_PREFIX: str
    SESSION_VARIABLE: str
    PID_VARIABLE: str

    def handlers(self) -> dict[str, list[dict[str, Any]]]: ...

    def edited_paths(self, tool: str, tool_input: Mapping[str, Any]) -> list[str]: ...

    def command(self, tool: str, tool_input: Mapping[str, Any]) -> str: ...

    def keep_going(self, text: str) -> dict[str, Any]: ...

    def evidence_in(self, meta: Mapping[str, Any], connection: str) -> dict[str, Any]: ...


DIALECTS: dict[str, Dialect] = {claude.NAME: claude, codex.NAME: codex}


def chats_in(environ: Mapping[str, str]) -> dict[str, str]:
    """The session id, by client, of each chat whose shell this is. One client can be started from another."""
    return {name: found for name, dialect in DIALECTS.items() if (found := environ.get(dialect.SESSION_VARIABLE))}
