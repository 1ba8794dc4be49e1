"""How verbs call the server. Agents run them all day, so what only some calls need is imported there."""

import os
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bridge.clients.shells import SHELLS, chats_in, is_an_agents_shell, known_only_by_process
from meatproxy_site.cli.output import as_json, harmless, show
from meatproxy_site.cli.parsers import Unsaid
from rooms.home import client, credentials
from rooms.home.config import config
from rooms.home.refused import Refused

# Well above any text that a tool takes, and still inside one request when every byte needs escaping.
STDIN_BYTES = 128 * 1024
# What the server may take on top of the time that a call asked to wait.
PATIENCE_S = 30
SANDBOXED = (
    "this shell's sandbox blocks connections to 127.0.0.1, where the Meat Proxy server listens. Codex does that by "
    "default. Use the meat-proxy MCP tools, or run the command again with escalated permissions. To allow it for good, "
    "your user can set `network_access = true` under [sandbox_workspace_write] in Codex's config.toml."
)
CUT_OFF = (
    "the server stopped before it answered, so the call may have been carried out. Once it is back "
    "(`meat-proxy status`), check `meat-proxy history` before you send anything again. No mail is lost."
)


def given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def absolute(paths: list[str]) -> list[str]:
    """In a shell, a relative path starts at the working directory. The server would start it at the checkout."""
    from rooms.repositories import resources, spellings
    from rooms.repositories.checkouts import real_path

    start = _working_directory()
    meant = [path for written in paths for path in spellings.meant(written, start)]
    return [path if resources.is_resource(path) else str(real_path(path, start)) for path in meant]


def _working_directory() -> str:
    try:
        return os.getcwd()  # noqa: PTH109
    except OSError:  # It has been deleted.
        return ""


def text_of(written: str) -> str:
    """The text itself, or for `-`, what is on stdin."""
    if written != "-":
        return written
    piped = sys.stdin.buffer.read(STDIN_BYTES + 1) if sys.stdin else b""
    if len(piped) > STDIN_BYTES:
        raise Refused(f"stdin holds over {STDIN_BYTES // 1024} KiB. Put the text in a file and give its path.")
    try:
        return piped.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refused(f"stdin is not UTF-8 text ({error.reason} at byte {error.start}). Convert it first.") from None


def run(tool: str, options: Namespace, /, *, waits: float = 0, **arguments: Any) -> dict[str, Any]:
    """Call a tool with the verb's --me and --room, print its answer, and return the answer's data."""
    common = {name: getattr(options, name, None) for name in ("me", "room")}
    if isinstance(common["room"], Unsaid) and "me" in options and not common["me"]:
        common["room"] = ""  # The chat's own, which may not be this repository's.
    answer = call(tool, common | arguments, waits=waits)
    show(as_json(answer["data"]) if options.json else answer["text"])
    return answer["data"] or {}


def call(tool: str, arguments: dict[str, Any], *, waits: float = 0) -> dict[str, Any]:
    """The tool's `text` and `data`. An argument of None is left out. `waits` is how long the call may park."""
    return request("tool", {"name": tool, "arguments": arguments, "caller": caller(arguments)}, waits=waits)


def request(route: str, payload: dict[str, Any], *, waits: float = 0) -> dict[str, Any]:
    # The server refuses a wait that is out of range, and the socket must not trip over it first.
    patience = PATIENCE_S + (waits if 0 < waits < 86400 else 0)
    try:
        answer: dict[str, Any] = client.call(route, payload, timeout=patience)
    except Refused as refusal:
        known: dict[type, str] = {PermissionError: SANDBOXED, ConnectionResetError: CUT_OFF}
        raise Refused(known.get(type(refusal.__cause__)) or harmless(refusal.reason)) from None
    return answer


def caller(arguments: dict[str, Any]) -> dict[str, Any]:
    """The folder of this shell, and the chat that runs it, if one does."""
    facts: dict[str, Any] = {"cwd": _working_directory()}
    if config().server_url:
        from rooms.repositories import locators

        facts["located"] = locators.locate_for_server(arguments, facts["cwd"])
    chats, unnamed = chats_in(os.environ), known_only_by_process(os.environ)
    # A client that was started from another's shell passes on that one's variables too.
    name, pid = _innermost(list(chats), unnamed) if unnamed or len(chats) > 1 else ("", 0)
    if name in unnamed:
        facts |= {"runtime": name, "pid": pid, "session_id": chats.get(name, "")}
    elif chats:
        name = name or list(chats)[-1]  # Only Codex's sandbox hides a command's parents.
        facts |= {"runtime": name, "session_id": chats[name]}
        if (written := os.environ.get(SHELLS[name].pid_variable, "")).isdecimal():
            facts["pid"] = int(written)
    return facts


def _innermost(named: list[str], unnamed: list[str]) -> tuple[str, int]:
    """Of these clients, the one whose process is nearest above this one, and its pid."""
    import psutil

    from bridge.clients.registry import CLIENTS
    from rooms.home.processes import UNREADABLE

    with suppress(*UNREADABLE):
        for process in psutil.Process().parents():
            for name in named:
                if os.environ.get(SHELLS[name].pid_variable) == str(process.pid) or process.name() == name:
                    return name, process.pid
            for name in unnamed:
                if CLIENTS[name].runs_in(process.pid):
                    return name, process.pid
    return "", 0


def refuse_in_an_agents_shell(verb: str) -> None:
    if is_an_agents_shell(os.environ):
        raise Refused(f"`meat-proxy {verb}` acts as the human, and this is an agent's shell. Ask your user to run it.")


def room_of(options: Namespace) -> dict[str, str]:
    """The verb's --room, as a route of the human's takes it."""
    return {"room": options.room, "cwd": _working_directory()}


def call_as_human(verb: str, route: str, payload: Mapping[str, Any] | None = None) -> Any:
    """The one way in which a verb acts as the human."""
    refuse_in_an_agents_shell(verb)
    return read_for_human(verb, route, payload)


def read_for_human(verb: str, route: str, payload: Mapping[str, Any] | None = None) -> Any:
    """Looking changes nothing, so it also works in an agent's shell, where a person may type `! meat-proxy needs`."""
    if config().server_url:
        raise Refused(f"`meat-proxy {verb}` works only on the server's own machine. Use the board at {config().url}.")
    return client.call(route, payload, token=credentials.read(credentials.HUMAN_TOKEN))
