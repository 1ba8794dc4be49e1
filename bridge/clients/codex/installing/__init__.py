"""What Meat Proxy puts in Codex's settings."""

from collections.abc import Iterator

from bridge.clients.codex import folders
from bridge.clients.codex.client import CLIENT
from bridge.clients.codex.installing import hook_trust, obstacles
from bridge.hooks import program
from bridge.installing.checks import Check
from bridge.installing.entries import hook_entries, mcp_entries, skill
from bridge.installing.entries.connection import SERVER_NAME
from bridge.installing.settings_files.formats import TOML, Settings, table, take_out
from bridge.installing.settings_files.parts import Part
from rooms.core.tools import pre_approved
from rooms.home.config import config

NEXT_STEP = (
    'Start it again. If it says "Hooks need review", trust Meat Proxy\'s hooks: until you '
    "do, its edits are not checked against claims. Then type `$meat-proxy listen` or `$meat-proxy lead TASK`."
)
KEYS = mcp_entries.Keys(CLIENT, "http_headers", ("env_http_headers", "bearer_token_env_var"), ("env_vars", "cwd"))
FOLDER_VARIABLES = [folders.VARIABLE, folders.DATABASES_VARIABLE]
settings_folder = folders.settings_folder
proxy_of_our_parent = obstacles.proxy_of_our_parent


def parts(with_dialogs: bool | None = None) -> list[Part]:
    file = settings_folder() / "config.toml"
    return [
        Part("MCP entry", file, TOML, _register, lambda settings: take_out(settings, "mcp_servers", SERVER_NAME)),
        Part("pre-approved tools", file, TOML, _approve, _withdraw_approval),
        _hooks(with_dialogs),
        skill.part(settings_folder()),
    ]


def handlers() -> dict[str, hook_entries.Groups]:
    """The groups that `install` adds under each event. Any change to one voids the person's trust in it."""
    quick = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"]
    if config().server_url:  # It fires at every model request. A server on this machine reads the rollout instead.
        quick.append("PostModelRequest")
    timeouts = dict.fromkeys(quick, program.TIMEOUT_S)
    timeouts |= {"Stop": program.STOP_TIMEOUT_S, "Interrupt": 3, "SessionEnd": 3}
    return {event: [{"hooks": [program.handler(CLIENT.name, timeout=seconds)]}] for event, seconds in timeouts.items()}


def leftovers() -> list[Part]:
    return [hook_trust.part(settings_folder() / "config.toml", _hooks())]


def checks() -> Iterator[Check]:
    yield from obstacles.checks(parts()[0].settings())
    if _hooks().is_present():
        yield hook_trust.check()


def _hooks(with_dialogs: bool | None = None) -> Part:
    return hook_entries.part(CLIENT.name, settings_folder() / "hooks.json", handlers, with_dialogs)


def _register(settings: Settings) -> None:
    entry = table(settings, "mcp_servers", SERVER_NAME)
    mcp_entries.connect(entry, KEYS, obstacles.proxy_of_a_new_chat())
    entry.update(CLIENT.snippet.both)


def _approve(settings: Settings) -> None:
    for tool in pre_approved():
        table(settings, "mcp_servers", SERVER_NAME, "tools", tool).setdefault("approval_mode", "approve")


def _withdraw_approval(settings: Settings) -> None:
    for tool in pre_approved():
        take_out(settings, "mcp_servers", SERVER_NAME, "tools", tool, "approval_mode")
