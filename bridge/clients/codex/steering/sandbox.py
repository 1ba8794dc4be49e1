"""Codex's sandbox as rights: what a chat may do by its records, and opening one with no more than is allowed."""

import tomllib
from pathlib import Path
from typing import Any

from bridge.clients.codex import transcripts
from bridge.clients.codex.app_server import Json
from bridge.clients.codex.folders import settings_folder
from bridge.clients.codex.transcripts import rollout
from bridge.steering import project_settings
from bridge.steering.project_settings import SettingsFile
from bridge.steering.rights import Level, Rights
from bridge.transcripts.saved_chat import SavedChat
from rooms.home.refused import Refused

MODES = {"read-only": Level.READS, "workspace-write": Level.EDITS, "danger-full-access": Level.ANYTHING}
DEFAULT_MODE = "workspace-write"
# The app-server's names for them.
SANDBOXES = {"read-only": "readOnly", "workspace-write": "workspaceWrite", "danger-full-access": "dangerFullAccess"}
PROJECT_FILES = ("*.toml", "hooks.json", "rules/*", "agents/**/*", ".env")
# Any other key counts, so that one which a later Codex adds is not missed.
HARMLESS_KEYS = {
    *("model", "review_model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity"),
    *("model_context_window", "model_auto_compact_token_limit", "plan_mode_reasoning_effort", "service_tier"),
    *("personality", "developer_instructions", "project_doc_max_bytes", "hide_agent_reasoning", "file_opener"),
}


def rights_in(mode: str, cwd: str) -> Rights | None:
    return rights_with(mode, cwd, (cwd,), network=False, reviewer="user") if mode in MODES else None


def rights(chat: SavedChat) -> Rights | None:
    settings = rollout.settings(chat.transcript) if chat.transcript else {}
    cwd = str(settings.get("cwd") or chat.cwd)
    match settings.get("permission_profile"):
        case {"type": "disabled"} | {"file_system": {"type": "unrestricted"}}:
            return rights_in("danger-full-access", cwd)
        case {"type": "managed", "file_system": {"entries": list(entries)}, "network": network}:
            folders = _writable_folders(entries, cwd)
        case _:
            return None
    if folders is None:
        return None
    mode = "workspace-write" if folders else "read-only"
    return rights_with(
        mode, cwd, folders or (cwd,), network != "restricted", settings.get("approvals_reviewer", "user")
    )


def limits(allowed: Rights, cwd: str) -> Json:
    """Given on opening, because a turn's own sandbox still takes in the folders that config.toml adds."""
    if not allowed.sandboxed:
        return {"sandbox": allowed.mode}
    settings = {
        "sandbox_workspace_write.writable_roots": [folder for folder in allowed.folders if folder != cwd],
        "sandbox_workspace_write.network_access": allowed.level == Level.EDITS_AND_NETWORK,
    }
    return {"sandbox": allowed.mode, "approvalsReviewer": "user", "config": settings}


def granted(opened: Json, cwd: str) -> Rights | None:
    """What the app-server says that a chat may do, on opening it."""
    sandbox = opened.get("sandbox") or {}
    mode = next((mode for mode, kind in SANDBOXES.items() if kind == sandbox.get("type")), None)
    if not mode:
        return None
    folders = (opened.get("cwd") or cwd, *sandbox.get("writableRoots", ()))
    return rights_with(
        mode, folders[0], folders, bool(sandbox.get("networkAccess")), opened.get("approvalsReviewer", "user")
    )


def rights_with(mode: str, cwd: str, folders: tuple[str, ...], network: bool, reviewer: str) -> Rights:
    level = max(
        MODES[mode],
        Level.EDITS_AND_NETWORK if network else Level.READS,
        Level.READS if reviewer == "user" else Level.MODEL_DECIDES,
    )
    return Rights(mode, level, folders, sandboxed=level < Level.MODEL_DECIDES, settings=project_files(cwd))


def _writable_folders(entries: list[Any], cwd: str) -> tuple[str, ...] | None:
    """None when the sandbox allows a write that is not understood."""
    folders = []
    for entry in entries:
        match entry:
            case {"access": "read" | "none" | "deny"} | {"path": {"value": {"kind": "slash_tmp" | "tmpdir"}}}:
                pass
            case {"path": {"type": "path", "path": str(folder)}}:
                folders.append(folder)
            case {"path": {"value": {"kind": "project_roots"}}}:
                folders.append(cwd)
            case _:
                return None
    return tuple(folders)


def could_have_written(file: SettingsFile) -> bool:
    """An open chat counts even when it is idle, since a command that it started may still be running."""
    try:
        around = (
            chat
            for chat in transcripts.saved_chats()
            if transcripts.is_open(chat.id) or _last_active(chat) > file.changed_at
        )
        return any(_may_write(chat, Path(file.path)) for chat in around)
    except (Refused, OSError):
        return True


def _last_active(chat: SavedChat) -> float:
    return max(chat.updated, chat.transcript.stat().st_mtime if chat.transcript else 0)


def _may_write(chat: SavedChat, file: Path) -> bool:
    """One that has no sandbox has nothing to gain."""
    own = rights(chat)
    if own and own.level in (Level.READS, Level.ANYTHING):
        return False
    folders = [Path(folder).resolve() for folder in (own.folders if own else [chat.cwd])]
    return any(path.is_relative_to(folder) for folder in folders for path in (file, file.resolve()))


def project_files(cwd: str) -> tuple[SettingsFile, ...]:
    """Those that Codex loads as it opens a chat there, and that may let it do more."""
    files = project_settings.files_in(cwd, ".codex", settings_folder(), PROJECT_FILES)
    return project_settings.widening(files, _is_harmless)


def _is_harmless(name: str, text: str) -> bool:
    return name.endswith(".toml") and tomllib.loads(text).keys() <= HARMLESS_KEYS
