"""Opening Codex as a worker. No flag names its chat, and its first hook fires with its first turn."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.clients.codex import app_server, folders
from bridge.clients.codex.steering import sandbox, turns
from bridge.clients.contract import table_in, text_in
from bridge.launching.start import Start
from bridge.steering.rights import Rights
from rooms.home.refused import Refused
from rooms.repositories import checkouts

PROGRAM = "codex"
START_DIALOGS = {
    "Trust this folder?": "Trust this folder?",
    "Hooks need review": "Hooks need review",
    "Try new model": "Try new model",
    "Use session directory": "Working directory",
    "Sign in with ChatGPT": "Sign in",
}
WRITES = "workspace-write"
# With one of these, the mode is not simply `sandbox_mode`.
INDIRECT_KEYS = {"profile", "default_permissions", "allowed_sandbox_modes"}


def new_chat_id() -> str:
    return ""


def arguments(start: Start) -> list[str]:
    words = ["-C", start.folder]
    words += ["-m", start.model] if start.model else []
    settings = _settings(start.folder)
    trust = _trust_in(settings, start.folder)
    will_write = trust != "untrusted" and (start.mode or _mode_in(settings)) == WRITES
    # Codex is read-only until the person trusts the folder. Told the mode that follows, it still asks them first.
    mode = WRITES if will_write and not trust else start.mode
    words += ["-s", mode] if mode else []
    if will_write:  # In any other sandbox, Codex exits at this flag.
        words += [word for folder in start.git_folders for word in ("--add-dir", folder)]
    return ["resume", *words, "--", start.chat_id, start.prompt] if start.resumes else [*words, "--", start.prompt]


def choices(folder: str) -> list[Rights]:
    settings = _settings(folder)
    own = sandbox.MODES.get(_mode_in(settings), sandbox.MODES["read-only"])
    extras = table_in(settings, "sandbox_workspace_write")
    reviewer = text_in(settings, "approvals_reviewer") or "user"
    roots = tuple(map(str, extras.get("writable_roots", ())))
    found = {
        "danger-full-access": sandbox.rights_with("danger-full-access", folder, (folder,), True, reviewer),
        WRITES: sandbox.rights_with(WRITES, folder, (folder, *roots), bool(extras.get("network_access")), reviewer),
        "read-only": sandbox.rights_with("read-only", folder, (folder,), False, reviewer),
    }
    return [rights for mode, rights in found.items() if sandbox.MODES[mode] <= own]


async def stop(chat_id: str) -> None:
    """The turn runs in the shared app-server, and would go on with no window."""
    with suppress(Refused):
        async with app_server.daemon() as codex:
            await turns.interrupt(codex, chat_id)


def _mode_in(settings: dict[str, Any]) -> str:
    """In a trusted folder. Empty if that is not known."""
    return "" if INDIRECT_KEYS & settings.keys() else text_in(settings, "sandbox_mode") or WRITES


def _trust_in(settings: dict[str, Any], folder: str) -> str:
    """Empty if Codex has yet to ask."""
    projects = table_in(settings, "projects")
    entry = table_in(projects, folder) or table_in(projects, str(checkouts.locate(Path(folder)).main))
    return text_in(entry, "trust_level")


def _settings(folder: str) -> dict[str, Any]:
    *overriding, users, system = folders.settings_files()
    merged: dict[str, Any] = {}
    for file in (system, users, Path(folder, ".codex", "config.toml"), *reversed(overriding)):
        with suppress(OSError, ValueError, RecursionError):  # Codex says itself what is wrong with such a file.
            for key, value in tomllib.loads(file.read_text(encoding="utf-8-sig")).items():
                merged[key] = {**table_in(merged, key), **value} if isinstance(value, dict) else value
    return merged
