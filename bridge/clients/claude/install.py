"""What Meat Proxy puts in Claude Code's settings."""

from bridge.clients.claude import folders, hooks
from bridge.installing import hook_entries, skill
from bridge.installing.connection import PRE_APPROVED, SERVER_NAME, TOOL_TIMEOUT_S, connection
from bridge.installing.formats import JSON, Settings, array, look_up, table, take_out
from bridge.installing.parts import Part

NAME = hooks.NAME
TITLE = "Claude Code"
RULES = [hooks.TOOL_PREFIX + tool for tool in PRE_APPROVED]
settings_folder = folders.settings_folder


def parts() -> list[Part]:
    settings = settings_folder() / "settings.json"
    return [
        Part("MCP entry", folders.state_file(), JSON, _register, _unregister, private=True),
        Part("pre-approved tools", settings, JSON, _approve, _withdraw_approval),
        hook_entries.part(settings, hooks.handlers),
        skill.part(settings_folder()),
    ]


def _register(state: Settings) -> None:
    entry = table(state, "mcpServers", SERVER_NAME)
    for key in ("command", "args", "env"):  # It was set up by hand, with the shim.
        entry.pop(key, None)
    entry.update(type="http", url=connection().mcp_url, timeout=TOOL_TIMEOUT_S * 1000)
    table(entry, "headers").update(connection().headers)


def _unregister(state: Settings) -> None:
    take_out(state, "mcpServers", SERVER_NAME)


def _approve(settings: Settings) -> None:
    allowed = array(table(settings, "permissions"), "allow")
    allowed.extend([rule for rule in RULES if rule not in allowed])


def _withdraw_approval(settings: Settings) -> None:
    allowed = look_up(settings, "permissions", "allow")
    if isinstance(allowed, list) and allowed:
        allowed[:] = [rule for rule in allowed if rule not in RULES]
        if not allowed:
            take_out(settings, "permissions", "allow")
