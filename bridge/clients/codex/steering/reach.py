"""Whether a Codex could have written a file from inside its sandbox."""

from pathlib import Path

from bridge.clients.codex import transcripts
from bridge.clients.codex.steering import sandbox
from bridge.steering.project_settings import SettingsFile
from bridge.steering.rights import Level
from bridge.transcripts.saved_chat import SavedChat
from rooms.home.refused import Refused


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
    rights = sandbox.rights(chat)
    if rights and rights.level in (Level.READS, Level.ANYTHING):
        return False
    folders = [Path(folder).resolve() for folder in (rights.folders if rights else [chat.cwd])]
    return any(path.is_relative_to(folder) for folder in folders for path in (file, file.resolve()))
