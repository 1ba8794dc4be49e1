"""What in Gemini CLI's settings keeps our hooks or tools from working, though they are in place."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from bridge.clients.gemini import folders
from bridge.clients.gemini.client import CLIENT, TOOL_PREFIX
from bridge.installing.checks import Check, failed, noted
from bridge.installing.entries import obstacles
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.entries.obstacles import deciding, listed, remedy
from bridge.installing.settings_files.formats import COMMENTED_JSON, Settings, look_up
from rooms.core.tools import pre_approved
from rooms.home import limits


def checks() -> Iterator[Check]:
    if look_up(_read("mcp-server-enablement.json"), SERVER_NAME, "enabled") is False:
        yield failed("tools enabled", f"{SERVER_NAME} is disabled", f"Run `gemini mcp enable {SERVER_NAME}`.")
    if entry := look_up(_read("settings.json"), "mcpServers", SERVER_NAME):
        detail = f"{folders.own_settings()} has an entry of its own, which takes the place of the installed one"
        if look_up(entry, "trust") is True:
            detail += ". With `trust`, even the tools that read other chats run unasked"
        yield noted("second entry", detail, "Delete it, unless you need something that it sets.")
    yield from obstacles.in_projects(_read("trustedFolders.json"), _project)


def _project(folder: Path) -> Iterator[Check]:
    layers, faults = obstacles.read(folders.settings_files(folder), COMMENTED_JSON)
    yield from faults

    def setting(*keys: str) -> tuple[Path | None, Any, str]:
        file, value = deciding(layers, lambda settings: look_up(settings, *keys))
        return file, value, remedy(file, folders.managed_files())

    for name, *keys in (("hooks enabled", "hooksConfig", "enabled"), ("skill enabled", "skills", "enabled")):
        file, is_on, fix = setting(*keys)
        if is_on is False:
            yield failed(name, f"{file} has {'.'.join(keys)} = false", fix)
    file, servers, fix = setting("mcp", "allowed")
    if servers and SERVER_NAME not in listed(servers):
        yield failed("tools enabled", f"{file} leaves {SERVER_NAME} out of mcp.allowed", fix)
    file, most, fix = setting("tools", "truncateToolOutputThreshold")
    if isinstance(most, int | float) and 0 < most <= CLIENT.result_bytes:
        detail = f"{file} has tools.truncateToolOutputThreshold below {limits.RESULT_BYTES:,}, which cuts long mail"
        yield failed("whole results", detail, fix)
    for file, settings in layers.items():
        yield from _exclusions(file, settings)
    if not _is_enabled_in(folder):
        fix = f"Run `gemini extensions enable {SERVER_NAME}`."
        yield failed("extension enabled", f"the extension is disabled in {folder}", fix)
    if setting("security", "folderTrust", "enabled")[1] is not False and _trust_of(folder) == "DO_NOT_TRUST":
        detail = f"{folder} is not trusted, so a chat there has neither our tools nor the guard"
        yield noted("folder trust", detail, "Type `/permissions trust` in Gemini CLI, if you do trust it.")


def _exclusions(file: Path, settings: Settings) -> Iterator[Check]:
    """Gemini joins these lists across its files."""
    lists = {
        "hooksConfig.disabled": ("hooks enabled", [SERVER_NAME]),
        "mcp.excluded": ("tools enabled", [SERVER_NAME]),
        "tools.exclude": ("tools allowed", [TOOL_PREFIX + tool for tool in pre_approved()]),
    }
    for key, (name, ours) in lists.items():
        for item in listed(look_up(settings, *key.split("."))):
            if any(fnmatchcase(each, str(item)) for each in ours):
                fix = remedy(file, folders.managed_files(), "Take it out of that list.")
                yield failed(name, f"{file} lists {item} in {key}", fix)


def _is_enabled_in(folder: Path) -> bool:
    """The last rule that fits decides."""
    rules = listed(look_up(_read("extensions/extension-enablement.json"), SERVER_NAME, "overrides"))
    here = os.path.join(folder.as_posix(), "")  # noqa: PTH118 - A rule ends in a slash.
    fitting = [rule for rule in map(str, rules) if fnmatchcase(here, rule.removeprefix("!"))]
    return not (fitting and fitting[-1].startswith("!"))


def _trust_of(folder: Path) -> object:
    trust = _read("trustedFolders.json")
    return next((trust[str(above)] for above in (folder, *folder.parents) if str(above) in trust), None)


def _read(name: str) -> Settings:
    return obstacles.record(folders.settings_folder() / name, COMMENTED_JSON)
