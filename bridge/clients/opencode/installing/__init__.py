"""What Meat Proxy puts among OpenCode's settings: a plugin and the skill, and nothing in the person's files."""

import json
from collections.abc import Iterator
from pathlib import Path

from bridge.clients.opencode import folders
from bridge.clients.opencode.client import CLIENT, TOOL_PREFIX
from bridge.clients.opencode.installing import npm, obstacles
from bridge.hooks import program
from bridge.installing.checks import Check
from bridge.installing.entries import own_files, skill
from bridge.installing.entries.connection import SERVER_NAME, shim_for
from bridge.installing.settings_files.parts import Part
from rooms.core.tools import declared

NEXT_STEP = "Start it again, and type `/meat-proxy listen` or `/meat-proxy lead TASK`."
FOLDER_VARIABLES = list(folders.VARIABLES)


def settings_folder() -> Path:
    return folders.settings_folder()


def parts(with_dialogs: bool | None = None) -> list[Part]:
    file = settings_folder() / "plugins" / f"{SERVER_NAME}.js"
    return [own_files.part("plugin", file, _plugin, "// {}"), skill.part(settings_folder()), *npm.parts()]


def leftovers() -> list[Part]:
    return []


def checks() -> Iterator[Check]:
    yield from obstacles.checks()


def proxy_of_our_parent() -> str:
    return ""


def _plugin() -> str:
    snippet = CLIENT.snippet
    actions = {TOOL_PREFIX + name: "allow" if tool.is_pre_approved else "ask" for name, tool in declared().items()}
    installed = {
        "hook": program.words(CLIENT.name),
        "hookSeconds": program.TIMEOUT_S,
        # The shim keeps the token out of what `opencode debug config` prints, and takes no proxy.
        "entry": {**snippet.stdio, **snippet.spelled(shim_for(CLIENT.name)), **snippet.both},
        # OpenCode would run any MCP tool unasked. The first rule is for a tool that a later server adds.
        "permission": {f"{TOOL_PREFIX}*": "ask", **dict(sorted(actions.items()))},
    }
    source = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
    return source.replace("const INSTALLED = {}", f"const INSTALLED = {json.dumps(installed, indent=2)}")
