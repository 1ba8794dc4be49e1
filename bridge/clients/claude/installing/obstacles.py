"""What in Claude Code's settings keeps our hooks or tools from working, though they are in place."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from bridge.clients.claude import folders
from bridge.clients.claude.client import CLIENT
from bridge.installing.checks import Check, failed, noted
from bridge.installing.entries import obstacles
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.entries.mcp_entries import ProxyRules, proxy_check
from bridge.installing.entries.obstacles import Layers, deciding, listed, remedy
from bridge.installing.settings_files.formats import JSON, Settings, look_up
from rooms.core.tools import pre_approved

PROXY_RULES = ProxyRules(
    ("http_proxy", "https_proxy", "all_proxy"), ("no_proxy", "NO_PROXY"), star_excepts_addresses=True
)


def checks(state: Settings) -> Iterator[Check]:
    """`state` is what .claude.json holds."""
    projects = state.get("projects")
    yield from proxy_check(look_up(state, "mcpServers", SERVER_NAME), proxy_of_a_new_chat())
    yield from _managed()
    yield from obstacles.in_projects(projects if isinstance(projects, dict) else (), lambda at: _project(at, state))
    for folder, project in projects.items() if isinstance(projects, dict) else ():
        if look_up(project, "mcpServers", SERVER_NAME):
            fix = f"In that folder, run `claude mcp remove --scope local {SERVER_NAME}`."
            yield failed("project entry", f"{folder} has an entry of its own, which hides the installed one", fix)


def _project(folder: Path, state: Settings) -> Iterator[Check]:
    layers, faults = obstacles.read(folders.settings_files(folder), JSON)
    yield from faults
    managed = folders.managed_files()
    file, is_off = deciding(layers, lambda settings: settings.get("disableAllHooks"))
    if is_off:
        yield failed("hooks enabled", f"{file} sets disableAllHooks", remedy(file, managed))
    if SERVER_NAME in listed(look_up(state, "projects", folder.as_posix(), "disabledMcpServers")):
        detail = f"{folders.state_file()} lists {SERVER_NAME} in disabledMcpServers for {folder}"
        yield failed("tools enabled", detail, f"In that folder, type `/mcp` in Claude Code and enable {SERVER_NAME}.")
    for file, settings in layers.items():
        yield from _denials(file, settings, look_up(state, "mcpServers", SERVER_NAME), managed)
    yield from _allowlist(layers, look_up(state, "mcpServers", SERVER_NAME), managed)


def _denials(file: Path, settings: Settings, entry: object, managed: list[Path]) -> Iterator[Check]:
    fix = remedy(file, managed, "Take it out of that list.")
    for key in ("disabledMcpServers", "deniedMcpServers"):
        if any(_matches(item, entry) for item in listed(settings.get(key))):
            yield failed("tools enabled", f"{file} lists {SERVER_NAME} in {key}", fix)
    tools = [CLIENT.tool_prefix.removesuffix("__"), *(CLIENT.tool_prefix + tool for tool in pre_approved())]
    for rule in listed(look_up(settings, "permissions", "deny")):
        if any(fnmatchcase(tool, str(rule)) for tool in tools):
            yield failed("tools allowed", f"{file} denies {rule} in permissions.deny", fix)


def _allowlist(layers: Layers, entry: object, managed: list[Path]) -> Iterator[Check]:
    only_managed = any(layers[file].get("allowManagedMcpServersOnly") for file in layers if file in managed)
    files = [file for file in layers if "allowedMcpServers" in layers[file] and (file in managed or not only_managed)]
    if files and not any(_matches(item, entry) for file in files for item in listed(layers[file]["allowedMcpServers"])):
        detail = f"{files[0]} leaves {SERVER_NAME} out of allowedMcpServers"
        yield failed("tools enabled", detail, remedy(files[0], managed, "Add it to that list."))


def _managed() -> Iterator[Check]:
    managed = folders.managed_files()
    for file, settings in obstacles.read(managed, JSON)[0].items():
        fix, plugins_only = remedy(file, managed), settings.get("strictPluginOnlyCustomization")
        if settings.get("allowManagedHooksOnly"):
            yield failed("hooks enabled", f"{file} sets allowManagedHooksOnly", fix)
        if plugins_only is True or {"hooks", "mcp"} & set(map(str, listed(plugins_only))):
            yield failed("settings allowed", f"{file} sets strictPluginOnlyCustomization", fix)
        if settings.get("allowManagedPermissionRulesOnly"):
            yield noted("tools allowed", f"{file} sets allowManagedPermissionRulesOnly, so each call may ask", fix)
    for file, servers in obstacles.read([folders.managed_folder() / "managed-mcp.json"], JSON)[0].items():
        if not look_up(servers, "mcpServers", SERVER_NAME):
            yield failed("tools enabled", f"{file} allows only the MCP servers that it lists", remedy(file, [file]))


def _matches(item: object, entry: object) -> bool:
    """A list names a server, or gives its URL or its command."""
    match item:
        case {"serverUrl": str(pattern)}:
            return fnmatchcase(str(look_up(entry, "url")), pattern)
        case {"serverCommand": list(command)}:
            return command == [look_up(entry, "command"), *listed(look_up(entry, "args"))]
    return SERVER_NAME in (item, look_up(item, "serverName"))


def proxy_of_a_new_chat() -> str:
    """The variable that would send the calls of a chat started from here to a proxy, and where that is set."""
    environ = dict(os.environ)
    places: dict[str, str] = {}
    for file in reversed(folders.settings_files(Path.cwd())):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            given = dict(json.loads(file.read_bytes())["env"])
            environ |= {name: str(value) for name, value in given.items()}
            places |= dict.fromkeys(given, f" in {file}")
    name = PROXY_RULES.variable_in_the_way(environ)
    return name and name + places.get(name, "")


def proxy_of_our_parent() -> str:
    """The same for the Claude that started this process, which passes on all of its environment."""
    return PROXY_RULES.variable_in_the_way(os.environ)
