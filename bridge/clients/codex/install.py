"""What Meat Proxy puts in Codex's settings."""

from collections.abc import Iterator

from bridge.clients.codex import dialogs, folders, hook_trust, hooks
from bridge.installing import hook_entries, skill
from bridge.installing.checks import Check, failed
from bridge.installing.connection import PRE_APPROVED, SERVER_NAME, TOOL_TIMEOUT_S, connection, shim_for_remote
from bridge.installing.formats import TOML, Settings, look_up, table, take_out
from bridge.installing.parts import Part
from rooms.home.config import config

NAME = hooks.NAME
TITLE = "Codex"
NEXT_STEP = (
    'Start it again. If it says "Hooks need review", trust Meat Proxy\'s hooks: until you '
    "do, its edits are not checked against claims. Then type `$meat-proxy listen` or `$meat-proxy lead TASK`."
)
settings_folder = folders.settings_folder


def parts(with_dialogs: bool | None = None) -> list[Part]:
    file = settings_folder() / "config.toml"
    return [
        Part("MCP entry", file, TOML, _register, _unregister, private=True),
        Part("pre-approved tools", file, TOML, _approve, _withdraw_approval),
        _hooks(with_dialogs),
        skill.part(settings_folder()),
    ]


def leftovers() -> list[Part]:
    return [hook_trust.part(settings_folder() / "config.toml", _hooks())]


def checks() -> Iterator[Check]:
    registration = parts()[0]
    if look_up(registration.settings(), "mcp_servers", SERVER_NAME, "enabled") is False:
        yield failed("tools enabled", f"{registration.file} has enabled = false in our entry", "Remove that line.")
    if _hooks().is_present():
        yield hook_trust.check()


def _hooks(with_dialogs: bool | None = None) -> Part:
    return hook_entries.part(settings_folder() / "hooks.json", hooks.handlers, dialogs.handlers, with_dialogs)


def _register(settings: Settings) -> None:
    entry = table(settings, "mcp_servers", SERVER_NAME)
    # A key of the other transport stops Codex from starting.
    for key in ("url", "http_headers") if config().server_url else ("command", "args", "env", "env_vars", "cwd"):
        entry.pop(key, None)
    entry.update(shim_for_remote(NAME) if config().server_url else {"url": connection().mcp_url})
    # In code mode a call that waits is left running when the model moves on, and its mail is never seen.
    entry.update(tool_timeout_sec=TOOL_TIMEOUT_S, omit_tools_from=["deferred", "code_mode"])
    if not config().server_url:
        table(entry, "http_headers").update(connection().headers)


def _unregister(settings: Settings) -> None:
    take_out(settings, "mcp_servers", SERVER_NAME)


def _approve(settings: Settings) -> None:
    for tool in PRE_APPROVED:
        table(settings, "mcp_servers", SERVER_NAME, "tools", tool).setdefault("approval_mode", "approve")


def _withdraw_approval(settings: Settings) -> None:
    for tool in PRE_APPROVED:
        take_out(settings, "mcp_servers", SERVER_NAME, "tools", tool, "approval_mode")
