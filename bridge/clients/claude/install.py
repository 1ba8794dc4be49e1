"""What Meat Proxy puts in Claude Code's settings."""

from collections.abc import Iterator

from bridge.clients.claude import dialogs, folders, hooks
from bridge.installing import hook_entries, skill
from bridge.installing.checks import Check, failed
from bridge.installing.connection import PRE_APPROVED, SERVER_NAME, TOOL_TIMEOUT_S, connection, shim_for_remote
from bridge.installing.formats import JSON, Settings, array, look_up, table, take_out
from bridge.installing.parts import Part
from rooms.home.config import config

NAME = hooks.NAME
TITLE = "Claude Code"
NEXT_STEP = "Start a new chat. There, type `/meat-proxy listen` or `/meat-proxy lead TASK`."
RULES = [hooks.TOOL_PREFIX + tool for tool in PRE_APPROVED]
settings_folder = folders.settings_folder


def parts(with_dialogs: bool | None = None) -> list[Part]:
    settings = settings_folder() / "settings.json"
    return [
        Part("MCP entry", folders.state_file(), JSON, _register, _unregister, private=True),
        Part("pre-approved tools", settings, JSON, _approve, _withdraw_approval),
        hook_entries.part(settings, hooks.handlers, dialogs.handlers, with_dialogs),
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
    if settings.get("disableAllHooks"):
        yield failed("hooks enabled", f"{file} sets disableAllHooks", "Remove that setting.")
    whole_server = hooks.TOOL_PREFIX.removesuffix("__")
    denied = look_up(settings, "permissions", "deny")
    for rule in denied if isinstance(denied, list) else ():
        if rule in (whole_server, f"{hooks.TOOL_PREFIX}*", *RULES):
            yield failed("tools allowed", f"{file} denies {rule}", "Remove that rule from permissions.deny.")
    projects = state.get("projects")
    for folder, project in projects.items() if isinstance(projects, dict) else ():
        if look_up(project, "mcpServers", SERVER_NAME):
            fix = f"In that folder, run `claude mcp remove --scope local {SERVER_NAME}`."
            yield failed("project entry", f"{folder} has an entry of its own, which hides the installed one", fix)


def _register(state: Settings) -> None:
    entry = table(state, "mcpServers", SERVER_NAME)
    for key in ("url", "headers") if config().server_url else ("command", "args", "env"):  # The other transport's.
        entry.pop(key, None)
    if config().server_url:
        entry.update(type="stdio", **shim_for_remote(NAME))
    else:
        entry.update(type="http", url=connection().mcp_url)
        table(entry, "headers").update(connection().headers)
    entry.update(timeout=TOOL_TIMEOUT_S * 1000)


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
