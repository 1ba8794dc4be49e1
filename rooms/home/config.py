"""Settings: MEATPROXY_<KEY> in the environment, over `key` in the home's config.toml, over the default."""

import os
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rooms.home import values
from rooms.home.refused import Refused

LOOPBACK = "http://127.0.0.1:"
TOOL_GROUPS = ("talk", "team", "human", "chats")
# A window backend is a module in this folder. One that is not named here is tried after these.
_FOUND = sorted(file.stem for file in Path(__file__).parents[2].glob("secrets_gate/windows/backends/[!_.]*.py"))
BACKENDS = tuple(dict.fromkeys(("exec", "tmux", "osascript", "zenity", "terminal", "tk", *_FOUND)))


class Config(NamedTuple):
    home: Path
    port: int = 8765
    max_turns: int = 12
    max_per_hour: int = 300
    hook_wait: int = 240
    tools: tuple[str, ...] = TOOL_GROUPS
    timeout_s: int = 600
    backends: tuple[str, ...] = BACKENDS
    exec: tuple[str, ...] = ()
    editor: tuple[str, ...] = ()
    terminal: tuple[str, ...] = ()
    secret_input: str = "prompt"
    ssh_manager_file: str = ""
    desktop: bool = False
    desktop_labels: Mapping[str, Any] = {}
    allowed_workers: int = 0
    worktree_setup: Mapping[str, str] = {}
    alerts: tuple[str, ...] = ()
    alert_after: int = 60
    database_url: str = ""
    redis_url: str = ""
    listen: str = "127.0.0.1"
    public_url: str = ""
    server_url: str = ""
    server_ca: str = ""

    @property
    def file(self) -> Path:
        return self.home / "config.toml"

    @property
    def url(self) -> str:
        """Where this machine's programs find the server."""
        return self.server_url or f"{LOOPBACK}{self.port}"

    @property
    def address(self) -> tuple[str, int]:
        return address_of(self.url)

    @property
    def is_shared(self) -> bool:
        """Whether several machines meet, at this one's server or at another's."""
        return bool(self.public_url or self.server_url)

    def setup_of(self, repository: Path) -> str:
        for folder, command in self.worktree_setup.items():
            if os.path.exists(folder) and repository.samefile(folder):  # noqa: PTH110 - it never raises
                return command
        return ""


class Setting(NamedTuple):
    read: Callable[[object], object]
    meaning: str


SETTINGS = {
    "port": Setting(values.whole_number(1, 65535), "The port of the server, the board and the hooks."),
    "max_turns": Setting(values.whole_number(0), "Agent messages in one exchange. 0 lifts the limit."),
    "max_per_hour": Setting(values.whole_number(0), "Agent messages in one room in an hour. 0 lifts the limit."),
    "hook_wait": Setting(
        values.whole_number(0, 3600), "Seconds that a Stop hook may hold a chat that cannot be woken otherwise."
    ),
    "tools": Setting(values.some_of(TOOL_GROUPS), "The tool groups that are offered over MCP."),
    "timeout_s": Setting(
        values.whole_number(1), "Seconds that a window stays open, and again that its command may run."
    ),
    "backends": Setting(values.some_of(BACKENDS), "The ways to open a window, in the order they are tried."),
    "exec": Setting(values.command, "Your own window program: one JSON line in, one out."),
    "editor": Setting(values.command, "The editor for drafts. Unset, it is $VISUAL, then $EDITOR, then nvim."),
    "terminal": Setting(values.command, "The terminal emulator, with the flag that precedes its command."),
    "secret_input": Setting(values.one_of(("prompt", "editor")), "How a secret is typed in a terminal window."),
    "ssh_manager_file": Setting(values.text, "An ssh-manager host list that run_with_sudo may use."),
    "desktop": Setting(values.switch, "Let the experimental desktop driver type into the apps' windows."),
    "desktop_labels": Setting(values.table, "Accessibility labels of the desktop apps, where they differ."),
    "allowed_workers": Setting(
        values.whole_number(0), "Workers that leads may have running at once without asking you."
    ),
    "worktree_setup": Setting(
        values.commands_by_folder, "By a repository's path, the shell command that sets up each new worktree."
    ),
    "alerts": Setting(values.apprise_urls, "Where to send an alert when something needs you."),
    "alert_after": Setting(values.whole_number(0, 86400), "Seconds that a need must last before it is alerted."),
    "database_url": Setting(values.url("postgresql", "postgres"), "PostgreSQL, in place of the home's SQLite file."),
    "redis_url": Setting(values.url("redis", "rediss", "unix"), "Redis, to pass signals between server processes."),
    "listen": Setting(values.ip_address, "The address to listen on. Any but loopback needs `public_url`."),
    "public_url": Setting(values.origin, "Where other machines and their browsers reach this server."),
    "server_url": Setting(
        values.origin, "Another machine's server, used in place of one here. Set by `install --server`."
    ),
    "server_ca": Setting(values.file, "A PEM file to trust for `server_url`, if a private authority signed it."),
}


@cache
def config() -> Config:
    """This process's settings, read once."""
    return load(os.environ)


def afresh() -> Config:
    """For a setting that is seldom needed, and so can take effect without a restart."""
    return load(os.environ)


def load(environ: Mapping[str, str]) -> Config:
    home = _home(environ.get("MEATPROXY_HOME", "").strip() or "~/.meat-proxy")
    given = _read_file(Config(home).file)
    for key in SETTINGS:
        variable = f"MEATPROXY_{key.upper()}"
        if value := environ.get(variable, "").strip():
            given[key] = (value, variable)
    found: dict[str, Any] = {}
    for key, (value, source) in given.items():
        try:
            found[key] = SETTINGS[key].read(value)
        except ValueError as error:
            shown = "" if key.endswith("_url") or key == "alerts" else f", not {value!r}"  # A URL may hold a password.
            raise Refused(f"{source} must be {error}{shown}. Correct it or remove it.") from None
    return Config(home, **found)


def key_of(written: str) -> str:
    """A key of config.toml, however the person spelled it."""
    return written.strip().lower().replace("-", "_")


def by_key(table: Mapping[str, Any], known: Collection[str], where: Callable[[str], str]) -> dict[str, Any]:
    """The table with each key in its plain spelling. One that is unknown or repeated is refused."""
    found: dict[str, Any] = {}
    for written, value in table.items():
        key = key_of(written)
        if key not in known:
            raise Refused(f"{where(written)} has an unknown key {written!r}. The keys are: {', '.join(known)}.")
        if key in found:
            raise Refused(f"{where(written)} sets {key} twice. Remove one.")
        found[key] = value
    return found


def _home(written: str) -> Path:
    try:
        return Path(written).expanduser().absolute()
    except (RuntimeError, ValueError):
        raise Refused(f"the home folder in {written!r} is not known. Set MEATPROXY_HOME to an absolute path.") from None


def _read_file(file: Path) -> dict[str, tuple[Any, str]]:
    """Each value, with where it stands."""
    if not os.path.isfile(file):  # noqa: PTH113 - unlike Path.is_file, it never raises
        if os.path.lexists(file):
            raise Refused(f"{file} is not a file, or is a link to none. Correct it or remove it.")
        return {}
    from rooms.home.settings_file import SettingsFile  # Most homes have no file, and a shell verb has no time to spare.

    settings = SettingsFile(file)
    by_key(settings.table, SETTINGS, settings.place_of)
    return {key_of(key): (value, f"{key} on {settings.place_of(key)}") for key, value in settings.table.items()}


def address_of(url: str) -> tuple[str, int]:
    if url.startswith(LOOPBACK):  # Spares a shell verb the import.
        return "127.0.0.1", int(url.removeprefix(LOOPBACK))
    from urllib.parse import urlsplit

    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
