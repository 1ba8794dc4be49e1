"""The folders within a client's settings folder. Those that were made for our files go when the files do."""

from contextlib import suppress
from pathlib import Path

from bridge.clients.capabilities import INSTALLING
from bridge.clients.contract import Client
from bridge.installing import choices, offers
from bridge.installing.settings_files import files


def note_theirs(client: Client, to_write: list[Path]) -> None:
    """Before those files are written. A folder that already holds one of ours has been judged by an earlier install."""
    ours = [*to_write, *(part.file for part in offers.parts(client))]
    in_use = {folder for file in ours if file.exists() for folder in file.parents}
    found = {folder for file in to_write for folder in _above(client, file) if files.is_folder(folder)} - in_use
    before = choices.recalled()
    choices.remember(before._replace(their_folders=tuple(sorted({*before.their_folders, *map(str, found)}))))


def remove_ours(client: Client, file: Path) -> None:
    """Once that file is gone. It stops at the first folder that is not empty."""
    theirs = choices.recalled().their_folders
    with suppress(OSError):
        for folder in _above(client, file):
            if str(folder) not in theirs:
                folder.rmdir()


def _above(client: Client, file: Path) -> list[Path]:
    top = INSTALLING.require(client.name).settings_folder()
    return [folder for folder in file.parents if top in folder.parents]
