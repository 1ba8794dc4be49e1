"""Opening OpenCode as a worker."""

import os
from pathlib import Path

from bridge.clients.opencode import folders, permissions
from bridge.installing.entries import obstacles
from bridge.installing.settings_files.formats import COMMENTED_JSON
from bridge.launching.start import Start
from bridge.steering.rights import Level, Rights

PROGRAM = "opencode"
START_DIALOGS = {"Connect a provider": "sign-in"}
VARIABLES_WITH_RULES = ("OPENCODE_PERMISSION", "OPENCODE_CONFIG_CONTENT")


def new_chat_id() -> str:
    return ""


def arguments(start: Start) -> list[str]:
    given = {"model": start.model, "agent": start.mode, "prompt": start.prompt}
    return [f"--{flag}={value}" for flag, value in given.items() if value]


def choices(folder: str) -> list[Rights]:
    """There is only one, since no flag narrows its rights: even the agent `plan` runs any command."""
    files = folders.settings_files(Path(folder))
    layers = obstacles.read(files, COMMENTED_JSON)[0]
    agent = permissions.default_agent(layers)
    if _has_unread_rules(agent, files):
        return [Rights(agent, Level.ANYTHING, (folder,), sandboxed=False)]

    def is_unasked(tool: str) -> bool:
        return permissions.action_for(tool, layers, agent) not in ("ask", "deny")

    level = Level.ANYTHING if is_unasked("bash") else Level.EDITS if is_unasked("edit") else Level.ASKS
    if level is Level.EDITS and is_unasked("webfetch"):
        level = Level.EDITS_AND_NETWORK
    return [Rights(agent, level, (folder,), sandboxed=False)]


def _has_unread_rules(agent: str, settings_files: list[Path]) -> bool:
    """An agent that is written in Markdown, or a variable, may allow anything."""
    kinds = ("agent", "agents", "mode", "modes")
    in_markdown = (file.parent / kind / f"{agent}.md" for file in settings_files for kind in kinds)
    return any(map(os.environ.get, VARIABLES_WITH_RULES)) or any(map(os.path.exists, in_markdown))


async def stop(chat_id: str) -> None:
    """Nothing of it outlasts its terminal."""
