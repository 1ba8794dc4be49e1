"""What Meat Proxy puts in Claude Code's settings."""

from collections.abc import Iterator

from bridge.clients.claude import CLIENT, folders, hooks
from bridge.clients.claude.installing import obstacles
from bridge.installing.checks import Check, failed
from bridge.installing.entries import hook_entries, mcp_entries, skill
from bridge.installing.entries.connection import SERVER_NAME, TOOL_TIMEOUT_S
from bridge.installing.settings_files.formats import JSON, Settings, array, look_up, table, take_out
from bridge.installing.settings_files.parts import Part
from rooms.core.tools import pre_approved

NEXT_STEP = "Start a new chat. There, type `/meat-proxy listen` or `/meat-proxy lead TASK`."
KEYS = mcp_entries.Keys(CLIENT.name, "headers", "headersHelper")
FOLDER_VARIABLES = [folders.VARIABLE]
settings_folder = folders.settings_folder
proxy_of_our_parent = obstacles.proxy_of_our_parent


def parts(with_dialogs: bool | None = None) -> list[Part]:
    settings = settings_folder() / "settings.json"
    return [
        Part(
            "MCP entry",
            folders.state_file(),
            JSON,
            _register,
            lambda settings: take_out(settings, "mcpServers", SERVER_NAME),
        ),
        Part("pre-approved tools", settings, JSON, _approve, _withdraw_approval),
        hook_entries.part(CLIENT.name, settings, hooks.handlers, with_dialogs),
        skill.part(settings_folder()),
    ]


def leftovers() -> list[Part]:
    return []


def checks() -> Iterator[Check]:
    registration, approval, *_ = parts()
    state, settings, file = registration.settings(), approval.settings(), approval.file
    if look_up(settings, "mcpServers", SERVER_NAME) and not registration.is_present():
        detail = f"there is one in {file}, where Claude Code does not look"
        yield failed("misplaced entry", detail, f"Delete it. `meat-proxy install` writes one to {registration.file}.")
    yield from obstacles.checks(state)


def _register(state: Settings) -> None:
    entry = table(state, "mcpServers", SERVER_NAME)
    mcp_entries.connect(entry, KEYS, obstacles.proxy_of_a_new_chat())
    entry.update(type="http" if "url" in entry else "stdio", timeout=TOOL_TIMEOUT_S * 1000)


def _rules() -> list[str]:
    return [CLIENT.tool_prefix + tool for tool in pre_approved()]


def _approve(settings: Settings) -> None:
    allowed = array(table(settings, "permissions"), "allow")
    allowed.extend([rule for rule in _rules() if rule not in allowed])


def _withdraw_approval(settings: Settings) -> None:
    allowed = look_up(settings, "permissions", "allow")
    if isinstance(allowed, list) and allowed:
        allowed[:] = [rule for rule in allowed if rule not in _rules()]
        if not allowed:
            take_out(settings, "permissions", "allow")
