"""An idle Claude takes up its project's hooks as they change, and a wake-up would run them outside any sandbox."""

from pathlib import Path

from bridge.clients.claude import project
from bridge.clients.codex import chats as codex
from bridge.clients.codex import sandbox
from bridge.clients.rights import Level
from bridge.clients.saved_chat import SavedChat
from rooms.models import Chat
from rooms.refused import Refused


def reason_not_to_wake(chat: Chat) -> str:
    """Nothing, unless a Codex could have written its settings while it was idle. It reads files."""
    if chat.runtime != "claude" or chat.machine or not (chat.cwd and chat.hooked_at):
        return ""
    since = chat.hooked_at.timestamp()
    for file in project.live_settings(chat.cwd):
        if file.changed_at > since and _codex_could_have_written(Path(file.path), since):
            return f"{file.path} changed while a Codex was at work there. Look at that file, then prompt the chat."
    return ""


def _codex_could_have_written(file: Path, since: float) -> bool:
    try:
        return any(_could_write(chat, file) for chat in codex.saved_chats() if _last_active(chat) > since)
    except (Refused, OSError):
        return True


def _last_active(chat: SavedChat) -> float:
    return max(chat.updated, chat.transcript.stat().st_mtime if chat.transcript else 0)


def _could_write(chat: SavedChat, file: Path) -> bool:
    """One that has no sandbox had nothing to gain."""
    rights = sandbox.rights(chat)
    if rights and rights.level in (Level.READS, Level.ANYTHING):
        return False
    folders = [Path(folder).resolve() for folder in (rights.folders if rights else [chat.cwd])]
    return any(path.is_relative_to(folder) for folder in folders for path in (file, file.resolve()))
