"""What Meat Proxy puts among Gemini CLI's settings: an extension and a policy, and nothing in the person's files."""

from collections.abc import Iterator
from pathlib import Path

import tomlkit

from bridge.clients.gemini import folders
from bridge.clients.gemini.client import CLIENT, TOOL_PREFIX
from bridge.clients.gemini.installing import obstacles
from bridge.hooks import program
from bridge.installing.checks import Check
from bridge.installing.entries import hook_entries, own_files, skill
from bridge.installing.entries.connection import SERVER_NAME, shim_for
from bridge.installing.settings_files.formats import JSON, Settings
from bridge.installing.settings_files.parts import Part
from rooms.core.tools import pre_approved

NEXT_STEP = "Start it again, in a folder that it trusts. There, type `/meat-proxy listen` or `/meat-proxy lead TASK`."
FOLDER_VARIABLES = [folders.VARIABLE]
# Any rule in the person's folder outranks Gemini's defaults. Among those, theirs should outrank ours.
PRIORITY = 1


def settings_folder() -> Path:
    return folders.settings_folder()


def parts(with_dialogs: bool | None = None) -> list[Part]:
    extension, policy = folders.extension(), settings_folder() / "policies" / f"{SERVER_NAME}.toml"
    return [
        Part("MCP entry", extension / "gemini-extension.json", JSON, _register, dict.clear),
        # Gemini ignores what an extension's own policies allow.
        own_files.part("pre-approved tools", policy, _approval),
        hook_entries.part(CLIENT.name, extension / "hooks" / "hooks.json", handlers, with_dialogs),
        skill.part(extension),
    ]


def handlers() -> dict[str, hook_entries.Groups]:
    def groups(seconds: int = program.TIMEOUT_S, **only: str) -> hook_entries.Groups:
        handler = {"type": "command", "name": SERVER_NAME, **program.running(CLIENT.name), "timeout": seconds * 1000}
        return [{**only, "hooks": [handler]}]

    unusual = {"AfterAgent": groups(program.STOP_TIMEOUT_S), "PreCompress": groups(matcher="manual")}
    return {event: unusual.get(event) or groups() for event in CLIENT.events}


def allowing(**calls: object) -> str:
    """A policy that lets these calls run unasked."""
    return tomlkit.dumps({"rule": [{**calls, "decision": "allow", "priority": PRIORITY}]})


def leftovers() -> list[Part]:
    return []


def checks() -> Iterator[Check]:
    yield from obstacles.checks()


def proxy_of_our_parent() -> str:
    return ""


def _approval() -> str:
    """By their full names. With `mcpName`, Gemini warns at each start that `who` may be a slip for `glob`."""
    return allowing(toolName=[TOOL_PREFIX + tool for tool in pre_approved()])


def _register(manifest: Settings) -> None:
    """Through the shim, since Gemini could take the token only from a file of its own."""
    entry = shim_for(CLIENT.name) | dict(CLIENT.snippet.both)
    manifest.update(name=SERVER_NAME, version="1.0.0", mcpServers={SERVER_NAME: entry})
