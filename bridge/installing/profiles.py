"""A client can have several settings folders, chosen by a variable. Each that was wired is kept current and undone."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bridge.clients.capabilities import INSTALLING
from bridge.clients.contract import Client
from bridge.installing import choices
from bridge.installing.entries import hook_entries
from bridge.installing.settings_files import files
from rooms.home.config import config
from rooms.home.refused import Refused

# The profile that a client has when its variable is not set.
DEFAULT = ""


def current(client: Client) -> str:
    """The variable's value, which for some clients names the folder above their own."""
    chosen = os.environ.get(_variable(client), "").strip()
    return str(Path(chosen).expanduser().absolute()) if chosen else DEFAULT


def others(client: Client) -> list[str]:
    """Those wired to this home. The usual places are searched too, since the record can be older than an install."""
    recorded = choices.recalled().profiles.get(client.name, [])
    default = _folder_of(client, DEFAULT)
    is_default_known = any(
        _folder_of(client, profile) == default for profile in filter(None, [*recorded, current(client)])
    )
    usual = [*Path.home().glob(f".{client.name}?*/"), *Path.home().glob(f".config/{client.name}*/")]
    found = dict.fromkeys([*recorded, *([] if is_default_known else [DEFAULT]), *map(str, sorted(usual))])
    found.pop(current(client), None)
    return [profile for profile in found if _is_ours(client, profile, is_recorded=profile in recorded)]


def record(client: Client, profiles: list[str]) -> None:
    before = choices.recalled()
    kept = {name: found for name, found in {**before.profiles, client.name: sorted(profiles)}.items() if found}
    choices.remember(before._replace(profiles=kept))


@contextmanager
def using(client: Client, profile: str) -> Iterator[str]:
    """Act on that profile's files, and yield its title. It changes the environment, so it is for commands only."""
    variable = _variable(client)
    before = os.environ.pop(variable, None)
    os.environ.update({variable: profile} if profile else {})
    try:
        yield f"{client.title} in {_folder(client)}"
    finally:
        os.environ.pop(variable, None)
        os.environ.update({} if before is None else {variable: before})


def _is_ours(client: Client, profile: str, *, is_recorded: bool) -> bool:
    """Not if its folder is gone, or another home has since taken it over."""
    with using(client, profile):
        if not files.is_folder(_folder(client)):
            return False
        with suppress(Refused, ValueError):
            if homes := hook_entries.homes_in(INSTALLING.require(client.name).parts()):
                return config().home in homes
    return is_recorded


def _folder(client: Client) -> Path:
    return INSTALLING.require(client.name).settings_folder()


def _folder_of(client: Client, profile: str) -> Path:
    with using(client, profile):
        return _folder(client)


def _variable(client: Client) -> str:
    return INSTALLING.require(client.name).FOLDER_VARIABLES[0]
