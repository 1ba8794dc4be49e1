"""What Meat Proxy puts among Copilot CLI's settings. Only the MCP entry is in a file of the person's."""

from collections.abc import Iterator
from pathlib import Path

from bridge.clients.copilot import folders
from bridge.clients.copilot.client import CLIENT, PROMPTS
from bridge.clients.copilot.installing import obstacles
from bridge.hooks import program
from bridge.installing.checks import Check
from bridge.installing.entries import hook_entries, skill
from bridge.installing.entries.connection import SERVER_NAME, shim_for
from bridge.installing.entries.obstacles import listed
from bridge.installing.settings_files.formats import COMMENTED_JSON, JSON, Settings, array, look_up, table, take_out
from bridge.installing.settings_files.parts import Part

NEXT_STEP = "Start it again. Then type `/meat-proxy listen` or `/meat-proxy lead TASK`."
FOLDER_VARIABLES = [folders.VARIABLE]


def settings_folder() -> Path:
    return folders.settings_folder()


def parts(with_dialogs: bool | None = None) -> list[Part]:
    """The hooks also give the pre-approval. A comment would disable their file, so it is read as strict JSON."""
    folder = settings_folder()
    return [
        Part("MCP entry", folder / "mcp-config.json", COMMENTED_JSON, _register, _unregister),
        Part(hook_entries.NAME, folder / "hooks" / f"{SERVER_NAME}.json", JSON, _add_hooks, _remove_hooks),
        skill.part(folder),
    ]


def leftovers() -> list[Part]:
    return []


def checks() -> Iterator[Check]:
    yield from obstacles.checks()


def proxy_of_our_parent() -> str:
    return ""


def _register(settings: Settings) -> None:
    """Through the shim, since Copilot could take the token only from this file. The person's choice of tools stays."""
    entry = table(settings, "mcpServers", SERVER_NAME)
    for key in ("url", "headers"):
        entry.pop(key, None)
    chosen = {"tools": entry["tools"]} if "tools" in entry else {}
    entry.update({**CLIENT.snippet.stdio, **shim_for(CLIENT.name), **CLIENT.snippet.both, **chosen})


def _unregister(settings: Settings) -> None:
    """An entry that was made by hand is the person's, so it is backed up, and comes back."""
    entry = look_up(settings, "mcpServers", SERVER_NAME)
    if look_up(entry, "env", "MEATPROXY_HOME") and listed(look_up(entry, "args"))[-2:] == ["--runtime", CLIENT.name]:
        take_out(settings, "mcpServers", SERVER_NAME)


def _add_hooks(settings: Settings) -> None:
    _remove_hooks(settings)
    settings["version"] = 1
    for event in CLIENT.events:
        array(table(settings, "hooks"), event).append(_handler(event))


def _remove_hooks(settings: Settings) -> None:
    events = settings.get("hooks")
    for event, handlers in list(events.items()) if isinstance(events, dict) else ():
        if isinstance(handlers, list) and any(map(hook_entries.is_ours, handlers)):
            handlers[:] = [handler for handler in handlers if not hook_entries.is_ours(handler)]
            if not handlers:
                take_out(settings, "hooks", event)
    if settings.keys() == {"version"}:
        settings.clear()


def _handler(event: str) -> Settings:
    seconds = program.STOP_TIMEOUT_S if event == "agentStop" else program.TIMEOUT_S
    only = {"matcher": "|".join(PROMPTS)} if event == "notification" else {}
    return {"type": "command", **only, **program.running(CLIENT.name, event), "timeoutSec": seconds}
