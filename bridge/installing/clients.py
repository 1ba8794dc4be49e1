"""The clients that can be wired."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from bridge.clients.claude import installing as claude
from bridge.clients.codex import installing as codex
from bridge.clients.shared.programs import find_program
from bridge.installing.checks import Check
from bridge.installing.settings_files.parts import Part
from rooms.home.refused import Refused


class Client(Protocol):
    NAME: str
    TITLE: str
    # What the person does once the files are written.
    NEXT_STEP: str
    # It moves the settings folder.
    FOLDER_VARIABLE: str

    def settings_folder(self) -> Path: ...

    def parts(self, with_dialogs: bool | None = None) -> list[Part]: ...

    def leftovers(self) -> list[Part]:
        """What the client itself has recorded about our parts, which goes when they do."""

    def checks(self) -> Iterator[Check]:
        """What can keep the parts from working though they are in place."""


CLIENTS: dict[str, Client] = {claude.NAME: claude, codex.NAME: codex}


def is_on_this_machine(client: Client) -> bool:
    try:
        return client.settings_folder().is_dir() or bool(find_program(client.NAME))
    except Refused:
        return False
