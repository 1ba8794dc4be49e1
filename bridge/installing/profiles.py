"""A client can have several settings folders, chosen by a variable. Each that was wired is kept current and undone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bridge.installing import choices
from bridge.installing.clients import Client
from bridge.installing.entries import hook_entries
from bridge.installing.settings_files import files
from rooms.home.config import config
from rooms.home.refused import Refused

# The profile that a client has when its variable is not set.
DEFAULT = ""


def current(client: Client) -> str:
    return str(client.settings_folder()) if os.environ.get(client.FOLDER_VARIABLE, "").strip() else DEFAULT


def others(client: Client) -> list[str]:
    """Those wired to this home. The usual places are searched too, since the record can be older than an install."""
    recorded = choices.recalled().profiles.get(client.NAME, [])
    with using(client, DEFAULT):
        default = client.settings_folder()
    usual = [*Path.home().glob(f".{client.NAME}?*/"), *Path.home().glob(f".config/{client.NAME}*/")]
    found = dict.fromkeys([*recorded, *([] if str(default) in recorded else [DEFAULT]), *map(str, sorted(usual))])
    found.pop(current(client), None)
    return [profile for profile in found if _is_ours(client, profile, is_recorded=profile in recorded)]


def record(client: Client, profiles: list[str]) -> None:
    before = choices.recalled()
    kept = {name: found for name, found in {**before.profiles, client.NAME: sorted(profiles)}.items() if found}
    choices.remember(before._replace(profiles=kept))


@contextmanager
def using(client: Client, profile: str) -> Iterator[str]:
    """Act on that profile's files, and yield its title. It changes the environment, so it is for commands only."""
    before = os.environ.pop(client.FOLDER_VARIABLE, None)
    os.environ.update({client.FOLDER_VARIABLE: profile} if profile else {})
    try:
        yield f"{client.TITLE} in {client.settings_folder()}"
    finally:
        os.environ.pop(client.FOLDER_VARIABLE, None)
        os.environ.update({} if before is None else {client.FOLDER_VARIABLE: before})


def _is_ours(client: Client, profile: str, *, is_recorded: bool) -> bool:
    """Not if its folder is gone, or another home has since taken it over."""
    with using(client, profile):
        if not files.is_folder(client.settings_folder()):
            return False
        with suppress(Refused, ValueError):
            if homes := hook_entries.homes_in(client.parts()):
                return config().home in homes
    return is_recorded
