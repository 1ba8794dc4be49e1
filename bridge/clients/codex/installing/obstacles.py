"""What in Codex's settings keeps our hooks or tools from working, though they are in place."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from bridge.clients.codex import folders
from bridge.installing.checks import Check, failed
from bridge.installing.entries import obstacles
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.entries.mcp_entries import ProxyRules, proxy_check
from bridge.installing.entries.obstacles import deciding, listed, remedy
from bridge.installing.settings_files.formats import TOML, Settings, look_up
from rooms.core.tools import pre_approved
from rooms.home.processes import UNREADABLE

PROXY_RULES = ProxyRules(("http_proxy", "all_proxy"), ("NO_PROXY", "no_proxy"), star_excepts_addresses=False)
_ASSIGNMENT = re.compile(
    r"""^\s*(?:export\s+)?(\w+_proxy)[ \t]*=[ \t]*["']?([^"'#\n]*)""", re.MULTILINE | re.IGNORECASE
)


def checks(own: Settings) -> Iterator[Check]:
    """`own` is what the person's config.toml holds. Codex loads the settings of trusted projects only."""
    projects = own.get("projects")
    known = projects if isinstance(projects, dict) else {}
    trusted = [folder for folder in known if look_up(known, folder, "trust_level") == "trusted"]
    yield from proxy_check(look_up(own, "mcp_servers", SERVER_NAME), proxy_of_a_new_chat())
    yield from _required()
    yield from obstacles.in_projects(trusted, lambda folder: _project(folder, trusted))


def _project(folder: Path, trusted: list[str]) -> Iterator[Check]:
    required, overriding, own, system = folders.settings_files()
    inside = [above for above in (folder, *folder.parents) if any(map(above.is_relative_to, trusted))]
    project = [above / ".codex" / "config.toml" for above in inside if above != Path.home()]
    layers, faults = obstacles.read([required, overriding, *project, own, system], TOML)
    yield from faults

    def setting(*keys: str) -> tuple[Path | None, Any, str]:
        file, value = deciding(layers, lambda settings: look_up(settings, *keys))
        return file, value, remedy(file, (required, overriding, system))

    for feature in ("hooks", "codex_hooks"):
        file, is_on, fix = setting("features", feature)
        if is_on is False:
            yield failed("hooks enabled", f"{file} has {feature} = false under [features]", fix)
    file, is_on, fix = setting("mcp_servers", SERVER_NAME, "enabled")
    if is_on is False:
        yield failed("tools enabled", f"{file} has enabled = false in our entry", fix)
    file, tools, fix = setting("mcp_servers", SERVER_NAME, "disabled_tools")
    if lost := [tool for tool in pre_approved() if tool in listed(tools)]:
        yield failed("tools allowed", f"{file} lists {', '.join(lost)} in disabled_tools", fix)
    file, tools, fix = setting("mcp_servers", SERVER_NAME, "enabled_tools")
    if file and (lost := [tool for tool in ("send", "wait") if tool not in listed(tools)]):
        yield failed("tools allowed", f"{file} leaves {' and '.join(lost)} out of enabled_tools", fix)


def _required() -> Iterator[Check]:
    for file, settings in obstacles.read(folders.settings_files()[:1], TOML)[0].items():
        fix = remedy(file, [file])
        if settings.get("allow_managed_hooks_only"):
            yield failed("hooks enabled", f"{file} sets allow_managed_hooks_only", fix)
        if "mcp_servers" in settings and not look_up(settings, "mcp_servers", SERVER_NAME):
            yield failed("tools enabled", f"{file} leaves {SERVER_NAME} out of mcp_servers", fix)


def proxy_of_a_new_chat() -> str:
    """The variable that would send the calls of a chat started from here to a proxy, and where that is set."""
    return _with_dotenv(os.environ)


def proxy_of_our_parent() -> str:
    """The same for the Codex that started this process, which passes on hardly any of its environment."""
    with suppress(*UNREADABLE):
        for process in psutil.Process().parents():
            if process.name().startswith("codex"):
                return _with_dotenv(process.environ())
    return ""


def _with_dotenv(environ: Mapping[str, str]) -> str:
    file, given = folders.settings_folder(environ) / ".env", {}
    with suppress(OSError, ValueError):
        for name, value in _ASSIGNMENT.findall(file.read_text(encoding="utf-8-sig")):
            given[name] = re.sub(r"\$\{?(\w+)\}?", lambda used: environ.get(used[1], ""), value)
    name = PROXY_RULES.variable_in_the_way({**environ, **given})
    return f"{name} in {file}" if name in given else name
