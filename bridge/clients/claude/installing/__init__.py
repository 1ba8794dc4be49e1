"""What Meat Proxy puts in Claude Code's settings."""

from collections.abc import Iterator

from bridge.clients.claude import folders
from bridge.clients.claude.client import CLIENT
from bridge.clients.claude.installing import obstacles
from bridge.hooks import program
from bridge.installing.checks import Check, failed
from bridge.installing.entries import hook_entries, mcp_entries, skill
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.settings_files.formats import JSON, Settings, array, look_up, table, take_out
from bridge.installing.settings_files.parts import Part
from rooms.core.tools import pre_approved

NEXT_STEP = "Start a new chat. There, type `/meat-proxy listen` or `/meat-proxy lead TASK`."
KEYS = mcp_entries.Keys(CLIENT, "headers")
# Every Stop starts a fresh waiter. A chat that is idle for longer than this is woken through its inbox.
WAITER_S = 24 * 3600
FOLDER_VARIABLES = [folders.VARIABLE]
settings_folder = folders.settings_folder
proxy_of_our_parent = obstacles.proxy_of_our_parent


def parts(with_dialogs: bool | None = None) -> list[Part]:
    state, settings = folders.state_file(), settings_folder() / "settings.json"
    return [
        Part("MCP entry", state, JSON, _register, lambda found: take_out(found, "mcpServers", SERVER_NAME)),
        Part("pre-approved tools", settings, JSON, _approve, _withdraw_approval),
        hook_entries.part(CLIENT.name, settings, handlers, with_dialogs),
        skill.part(settings_folder()),
    ]


def handlers() -> dict[str, hook_entries.Groups]:
    """The groups that `install` adds under each event."""
    quick = program.handler(CLIENT.name)
    waiter = {
        **program.handler(CLIENT.name, "rewake", timeout=WAITER_S + 60),
        # A version that does not know `asyncRewake` must still run it in the background.
        "async": True,
        "asyncRewake": True,
        "rewakeSummary": "Meat Proxy has news",
        "rewakeMessage": "Notice:",
    }
    return {
        "SessionStart": [{"hooks": [quick]}],
        # Esc fires no Stop, so a waiter is also started by a prompt, and by the call that joins.
        "UserPromptSubmit": [{"hooks": [quick, waiter]}],
        "PreToolUse": [{"hooks": [quick]}],
        "PermissionRequest": [{"hooks": [quick]}],
        "PostToolUse": [{"hooks": [quick]}, {"matcher": f"{CLIENT.tool_prefix}.*", "hooks": [waiter]}],
        "PostToolUseFailure": [{"hooks": [quick]}],
        "Stop": [{"hooks": [program.handler(CLIENT.name, timeout=program.STOP_TIMEOUT_S), waiter]}],
        "StopFailure": [{"hooks": [quick]}],
        "ConfigChange": [{"hooks": [quick]}],
        "SessionEnd": [{"hooks": [quick]}],
    }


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
    entry.update(type="http" if "url" in entry else "stdio", **CLIENT.snippet.both)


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
