"""A part is one thing of ours in one file. Installing, uninstalling and checking all follow from it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

from bridge.installing.settings_files import files
from bridge.installing.settings_files.files import Change
from bridge.installing.settings_files.formats import Format, Settings
from rooms.home.refused import Refused


@dataclass(frozen=True)
class Part:
    name: str
    file: Path
    format: Format
    # Each edits the file's settings in place, and raises ValueError if they have a shape that it cannot work with.
    add: Callable[[Settings], None]
    remove: Callable[[Settings], None]
    private: bool = False

    def settings(self) -> Settings:
        return _parsed(self, files.read(self.file))

    def is_present(self) -> bool:
        """In any version."""
        return _edited(self, settings := self.settings(), [self.remove]) != settings

    def is_current(self) -> bool:
        return _edited(self, settings := self.settings(), [self.add]) == settings


def by_file(parts: Iterable[Part]) -> list[list[Part]]:
    groups: dict[Path, list[Part]] = {}
    for part in parts:
        groups.setdefault(part.file, []).append(part)
    return list(groups.values())


def adding(parts: list[Part]) -> Change:
    """What installing does to the one file that holds these parts."""
    first, before = parts[0], files.read(parts[0].file)
    old = _parsed(first, before)
    new = _edited(first, old, [part.add for part in parts])
    all_theirs = _edited(first, old, [part.remove for part in parts]) == old
    after = before if new == old else _rendered(first, before, new)
    return Change(_names(parts), first.file, before, after, any(part.private for part in parts), back_up=all_theirs)


def removing(parts: list[Part]) -> Change:
    """What uninstalling does to it. If nothing else has changed since the backup, it gets its old bytes back."""
    first, before = parts[0], files.read(parts[0].file)
    old = _parsed(first, before)
    new = _edited(first, old, [part.remove for part in parts])
    after = before
    if new != old:
        after = _rendered(first, before, new)
        original = files.read(files.backup_of(first.file))
        if original is not None and _restores(parts, original, before, after):
            after = original
        elif original is None and after.strip() in (b"", b"{}") and not first.file.is_symlink():
            after = None
    return Change(_names(parts), first.file, before, after)


def _restores(parts: list[Part], original: bytes, current: bytes | None, without_ours: bytes) -> bool:
    """Whether the file is the backup plus our parts, as this install or an earlier one wrote them."""
    try:
        old = _parsed(parts[0], original)
        if _filled_lines(_rendered(parts[0], original, old)) == _filled_lines(without_ours):
            return True
        return _rendered(parts[0], original, _edited(parts[0], old, [part.add for part in parts])) == current
    except Refused:
        return False


def _filled_lines(content: bytes) -> list[bytes]:
    return list(filter(bytes.strip, content.splitlines()))


def _names(parts: list[Part]) -> str:
    return ", ".join(part.name for part in parts)


def _parsed(part: Part, content: bytes | None) -> Settings:
    with _errors_as_refusals(part):
        return part.format.parse(files.text_of(content))


def _edited(part: Part, settings: Settings, edits: list[Callable[[Settings], None]]) -> Settings:
    with _errors_as_refusals(part):
        copy = deepcopy(settings)
        for edit in edits:
            edit(copy)
    return copy


def _rendered(part: Part, before: bytes | None, settings: Settings) -> bytes:
    with _errors_as_refusals(part):
        return files.bytes_of(part.format.render(files.text_of(before), settings), like=before)


@contextmanager
def _errors_as_refusals(part: Part) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise Refused(f"{part.file} is left untouched: {error}. Correct the file, then run this again.") from None
