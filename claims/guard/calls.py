"""A chat's tool call, in the terms that the guard needs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from claims.guard import sought
from claims.guard.disk import Disk
from claims.shell import effects_of
from claims.shell.effects import Change, Effects
from claims.shell.languages import Language
from rooms.repositories.checkouts import MAX_PATH, joined

if TYPE_CHECKING:
    from rooms.models import Chat

GIT = re.compile(r"git\b", re.IGNORECASE)


@dataclass(frozen=True)
class ToolCall:
    """An edit, a shell command, or with neither, a tool of which nothing is known."""

    chat: "Chat"
    id: str
    cwd: str
    edited: tuple[str, ...] = ()
    command: str = ""
    # An edited path that does not exist may mean any file further down whose path ends with it.
    searches: bool = False
    # Of the command, if the client says.
    language: Language | None = None

    @property
    def disk(self) -> Disk:
        assert not (self.chat and self.chat.machine), "that machine's own hook looks at its files"
        return Disk()

    @property
    def runs_git(self) -> bool:
        """At a glance. Stashes and commits are guarded even while nothing is claimed."""
        return bool(GIT.search(self.command))

    def effects(self, claimed: Iterable[Path], disk: Disk | None = None) -> Effects:
        disk = disk or self.disk
        start = cwd if (cwd := joined(".", self.cwd)).is_absolute() else None
        if self.command:
            return effects_of(self.command, start and disk.real(start), claimed, disk, self.language)
        named = (joined(path, self.cwd) for path in self.edited if "\0" not in path and len(path) <= MAX_PATH)
        found = sought.among(self.edited, disk.real(start), claimed, disk) if self.searches and start else ()
        changes = [Change(disk.real(path), "write") for path in (*named, *found) if path.is_absolute()]
        return Effects(changes, opaque=not self.edited)
