"""What in OpenCode's settings keeps our plugin or tools from working, though they are in place."""

import os
from collections.abc import Iterator
from pathlib import Path

from bridge.clients.opencode import folders, permissions
from bridge.clients.opencode.client import TOOL_PREFIX
from bridge.clients.opencode.installing import npm
from bridge.installing.checks import Check, failed, noted
from bridge.installing.entries import obstacles
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.settings_files.formats import COMMENTED_JSON, look_up
from rooms.core.tools import pre_approved

NO_PLUGINS = "OPENCODE_PURE"


def checks() -> Iterator[Check]:
    if os.environ.get(NO_PLUGINS, "").lower() in ("1", "true"):
        yield failed("plugins enabled", f"{NO_PLUGINS} is set, so OpenCode loads no plugin", "Unset it.")
    if not (npm.parts() or (folders.settings_folder() / "node_modules").is_dir()):
        detail = "with any plugin, OpenCode waits for a download from npm as it starts, until that has worked once"
        yield noted("first start", detail, f"With no network, add `{npm.NO_RETRIES}` to {npm.file()}.")
    yield from obstacles.in_projects([], _project)


def _project(folder: Path) -> Iterator[Check]:
    layers, faults = obstacles.read(folders.settings_files(folder), COMMENTED_JSON)
    yield from faults
    file, is_on = obstacles.deciding(layers, lambda settings: look_up(settings, "mcp", SERVER_NAME, "enabled"))
    if is_on is False:
        yield failed("tools enabled", f"{file} has mcp.{SERVER_NAME}.enabled = false", "Remove that setting.")
    file, _ = obstacles.deciding(layers, lambda settings: look_up(settings, "mcp", SERVER_NAME, "type"))
    if file:
        detail = f"{file} has an entry of its own, which takes the place of the installed one"
        yield noted("second entry", detail, "Delete it, unless you need something that it sets.")
    agent = permissions.default_agent(layers)
    ours = (TOOL_PREFIX + tool for tool in pre_approved())
    if denied := [tool for tool in ours if permissions.action_for(tool, layers, agent) == "deny"]:
        detail = f"a rule in {' or '.join(map(str, layers))} denies {', '.join(denied)}"
        yield failed("tools allowed", detail, "Remove that rule, or allow each of them after it.")
