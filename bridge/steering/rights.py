"""What a chat may do without asking its person, on one scale for every client."""

from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from bridge.steering import project_settings
from bridge.steering.project_settings import SettingsFile
from rooms.repositories import volumes


class Level(IntEnum):
    READS = 0
    ASKS = 1
    EDITS = 2
    EDITS_AND_NETWORK = 3
    MODEL_DECIDES = 4
    ANYTHING = 5


# A project can have hundreds of settings files, and this is read in a small window.
FILES_NAMED = 8
MEANINGS = {
    Level.READS: "reads",
    Level.ASKS: "asks before it edits or runs a command",
    Level.EDITS: "edits without asking",
    Level.EDITS_AND_NETWORK: "edits and uses the network without asking",
    Level.MODEL_DECIDES: "does whatever a model approves",
    Level.ANYTHING: "does anything without asking",
}


class Rights(NamedTuple):
    mode: str  # In the client's own words.
    level: Level
    folders: tuple[str, ...]
    sandboxed: bool
    settings: tuple[SettingsFile, ...] = ()

    def __str__(self) -> str:
        where = f" in {', '.join(self.folders)}" if self.level < Level.MODEL_DECIDES else ""
        more = f" and {len(self.settings) - FILES_NAMED} more" if self.settings[FILES_NAMED:] else ""
        files = ", ".join(file.path for file in self.settings[:FILES_NAMED])
        loads = f", and whatever {files}{more} allows" if files else ""
        return f"{self.mode}: {MEANINGS[self.level]}{where}, {'in a' if self.sandboxed else 'with no'} sandbox{loads}"

    def covers(self, other: "Rights") -> bool:
        """Whether a chat with these rights gains nothing by giving orders to one with the other's."""
        # Even a Claude that only reads runs its project's hooks, which a sandboxed chat could have written.
        if other.level > self.level or (self.sandboxed and not other.sandboxed):
            return False
        if self.level >= Level.MODEL_DECIDES:
            return True
        return not self.lacks(other) and all(self.reaches(Path(folder)) for folder in other.folders)

    def with_worktree(self, worktree: Path, checkout: Path) -> "Rights":
        """As they would be in a worktree made from the chat's checkout. Only unchanged settings carry over."""
        copies = project_settings.copies(self.settings, checkout, worktree)
        return self._replace(folders=(*self.folders, str(worktree)), settings=(*self.settings, *copies))

    def lacks(self, other: "Rights") -> list[str]:
        """The settings files through which the other may do more, whatever its mode."""
        return [] if self.level >= Level.MODEL_DECIDES else [f.path for f in other.settings if f not in self.settings]

    def reaches(self, path: Path) -> bool:
        own, path = [volumes.real(folder) for folder in self.folders], volumes.real(path)
        # A sandbox shields .git and .codex only at the top of its folders. A chat begun further down could write
        # git's hooks, or would start the MCP servers of a .codex folder that the first chat had put there.
        return path in own if self.level >= Level.EDITS else any(map(path.is_relative_to, own))


def from_json(stored: Any) -> Rights | None:
    """Rights back from the list that JSON makes of them."""
    if not stored:
        return None
    mode, level, folders, sandboxed = stored[:4]
    settings = stored[4] if stored[4:] else ()  # What 0.1.0 stored has none.
    return Rights(mode, Level(level), tuple(folders), sandboxed, tuple(SettingsFile(*file) for file in settings))
