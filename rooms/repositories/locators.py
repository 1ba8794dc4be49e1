"""What a caller's paths mean. The server reads its own disk, and takes another machine's word for that one's."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories import birthmarks, checkouts, spellings, volumes
from rooms.repositories.checkouts import Checkout

# The plain paths that each one meant, by how it was written and where it started.
Meanings = Mapping[str, list[str]]


class Locator:
    """For the machine that this process runs on."""

    machine = ""

    def meant(self, written: str, start: str, cwd: str) -> list[str]:
        return spellings.meant(written, start, cwd)

    def real_path(self, written: str, start: str = "") -> Path:
        return checkouts.real_path(written, start)

    def locate(self, path: Path) -> Checkout:
        return checkouts.locate(path)

    def folding_at(self, path: Path) -> int:
        return volumes.folding_at(path)


class RemoteLocator(Locator):
    """For another machine, from what `locate_for_server` found there. Any other path is taken as written."""

    def __init__(
        self, machine: str, links: Mapping[str, str], found: Sequence[Checkout], meanings: Meanings | None = None
    ) -> None:
        self.machine, self._links, self._found, self._meanings = machine, links, found, meanings or {}

    def meant(self, written: str, start: str, cwd: str) -> list[str]:
        return self._meanings.get(_joined(written, start)) or spellings.meant(written, start, has_disk=False)

    def real_path(self, written: str, start: str = "") -> Path:
        checkouts.check_path(written)
        joined = _joined(written, start)
        return checkouts.absolute(Path(os.path.normpath(self._links.get(joined, joined))), written)

    def locate(self, path: Path) -> Checkout:
        around = (checkout for checkout in self._found if path.is_relative_to(checkout.root))
        nearest = max(around, key=lambda checkout: len(checkout.root.parts), default=checkouts.of_folder(path))
        return nearest._replace(machine=self.machine)

    def folding_at(self, path: Path) -> int:
        return self.locate(path).folding


OWN = Locator()


def of_machine(machine: str) -> Locator:
    """Where nothing came with the call to say what its paths mean."""
    return RemoteLocator(machine, {}, []) if machine else OWN


def locate_for_server(arguments: Mapping[str, Any], cwd: str) -> dict[str, Any]:
    """On another machine: all that the server will need to know of the paths in a tool call."""
    links: dict[str, str] = {}
    found: dict[Path, Checkout] = {}
    meanings: dict[str, list[str]] = {}

    def look(written: object, start: str) -> None:
        with suppress(Refused):  # The server says what is wrong with it.
            if isinstance(written, str):
                real, joined = checkouts.real_path(written.strip(), start), _joined(written.strip(), start)
                if str(real) != os.path.normpath(joined):
                    links[joined] = str(real)
                checkout = checkouts.locate(real)
                found[checkout.root] = checkout

    look(cwd, "")
    if isinstance(room := arguments.get("room"), str) and checkouts.is_path(room.strip()):
        look(room, cwd)
    paths = arguments.get("paths")
    for start in list(found):
        for written in paths[: limits.PAGE] if isinstance(paths, list) else [paths]:
            with suppress(Refused):
                if isinstance(written, str):
                    meant = meanings[_joined(written, str(start))] = spellings.meant(written, str(start), cwd)
                    for path in meant:
                        look(path, str(start))
    marked = (
        checkout._replace(birthmark=birthmarks.of(checkout.repository), folding=volumes.folding_at(root / ".git"))
        for root, checkout in found.items()
    )
    plain = [{name: str(value) for name, value in checkout._asdict().items()} for checkout in marked]
    return {"links": links, "checkouts": plain, "meanings": meanings}


def _joined(written: str, start: str) -> str:
    return written if written.startswith("~") else os.path.join(start, written)  # noqa: PTH118 - it must keep `..`
