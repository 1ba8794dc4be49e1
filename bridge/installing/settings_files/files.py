"""Changing a file that belongs to the person: backed up, replaced in one step, with its link and mode kept."""

import difflib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from rooms.home.refused import Refused
from rooms.storage import disk

BACKUP_SUFFIX = ".meat-proxy.bak"
OTHERS = stat.S_IRWXG | stat.S_IRWXO


@dataclass(frozen=True)
class Change:
    """`before` and `after` are None where there is no file."""

    what: str
    file: Path
    before: bytes | None
    after: bytes | None
    private: bool = False
    back_up: bool = False

    @property
    def is_needed(self) -> bool:
        return self.after != self.before or (self.private and others_can_read(self.file))

    @property
    def makes_backup(self) -> bool:
        return self.back_up and self.before not in (None, self.after) and not backup_of(self.file).exists()

    def diff(self) -> list[str]:
        old, new = text_of(self.before).splitlines(), text_of(self.after).splitlines()
        # No context: the neighbouring lines may hold another server's key.
        return list(difflib.unified_diff(old, new, str(self.file), str(self.file), n=0, lineterm=""))

    def refuse_if_read_only(self) -> None:
        """Replacing a file needs no right to write it, but whoever made it read-only meant that."""
        target = self.file.resolve()
        if self.is_needed and target.exists() and not (target.stat().st_mode & 0o200 and os.access(target, os.W_OK)):
            raise Refused(
                f"{self.file} is read-only, and is left untouched. Make it writable, "
                "or make the change that `--dry-run` shows in whatever manages the file."
            )

    def apply(self) -> None:
        self.refuse_if_read_only()
        if read(self.file) != self.before:
            raise Refused(f"{self.file} was changed by another program just now. Run this again.")
        try:
            if self.makes_backup:
                _replace(backup_of(self.file), self.before or b"", 0o600)
            if self.after is None:
                self.file.unlink(missing_ok=True)
            else:
                self._write(self.file.resolve(), self.after)
        except OSError as error:
            raise Refused(f"cannot write {self.file}: {error.strerror}. Put that right, then run this again.") from None

    def _write(self, target: Path, content: bytes) -> None:
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
        mode &= ~OTHERS if self.private else mode
        if target.exists() and target.stat().st_nlink > 1:  # Replacing it would cut it off from its other names.
            target.chmod(mode)
            target.write_bytes(content)
        else:
            _replace(target, content, mode)


def backup_of(file: Path) -> Path:
    return file.with_name(file.name + BACKUP_SUFFIX)


def others_can_read(file: Path) -> bool:
    # On Windows the mode says nothing, and the profile folder is private.
    return os.name == "posix" and file.exists() and bool(file.stat().st_mode & OTHERS)


def is_folder(path: Path | str) -> bool:
    """Unlike Path.is_dir, it never raises."""
    return os.path.isdir(path)  # noqa: PTH112


def read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refused(f"cannot read {file}: {error.strerror}. Put that right, then run this again.") from None


def text_of(content: bytes | None) -> str:
    try:
        return (content or b"").decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"line {len(error.object[: error.end].splitlines())} is not UTF-8 text") from None


def bytes_of(text: str, like: bytes | None) -> bytes:
    """With the line ends of `like`. Half an emoji, which Claude Code leaves in its JSON, goes back as its escape."""
    return text.replace("\n", "\r\n" if b"\r\n" in (like or b"") else "\n").encode(errors="backslashreplace")


def _replace(file: Path, content: bytes, mode: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with disk.replacing(file, mode) as stream:
        stream.write(content)
