"""What in Copilot CLI's settings keeps our hooks or tools from working, though they are in place."""

from collections.abc import Iterator
from pathlib import Path

from bridge.clients.copilot import folders
from bridge.installing.checks import Check, failed
from bridge.installing.entries import obstacles
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.entries.obstacles import deciding, listed
from bridge.installing.settings_files.formats import COMMENTED_JSON, Settings, look_up
from rooms.core.tools import pre_approved

# Each list that can name us, with the check that then fails.
DISABLING = {"disabledMcpServers": "tools enabled", "disabledSkills": "skill enabled"}


def checks() -> Iterator[Check]:
    tools = look_up(_read("mcp-config.json"), "mcpServers", SERVER_NAME, "tools")
    if (
        isinstance(tools, list)
        and "*" not in tools
        and (lost := [each for each in pre_approved() if each not in tools])
    ):
        detail = f"{folders.settings_folder() / 'mcp-config.json'} leaves out {', '.join(lost)}"
        yield failed("tools allowed", detail, 'Set the entry\'s `tools` to ["*"].')
    yield from obstacles.in_projects(map(str, listed(_read("config.json").get("trustedFolders"))), _project)


def _project(folder: Path) -> Iterator[Check]:
    layers, faults = obstacles.read(folders.settings_files(folder), COMMENTED_JSON)
    yield from faults
    file, is_off = deciding(layers, lambda settings: settings.get("disableAllHooks"))
    if is_off is True:
        yield failed("hooks enabled", f"{file} has disableAllHooks = true", "Remove that setting.")
    for file, settings in layers.items():
        for key, name in DISABLING.items():
            if SERVER_NAME in listed(settings.get(key)):
                yield failed(name, f"{file} lists {SERVER_NAME} in {key}", "Take it out of that list.")


def _read(name: str) -> Settings:
    return obstacles.record(folders.settings_folder() / name, COMMENTED_JSON)
