"""Whether each client's files hold what `install` would write. It reads only files, so a page can ask it."""

from collections.abc import Iterator

from bridge.clients.capabilities import INSTALLING
from bridge.clients.contract import Client
from bridge.clients.registry import CLIENTS
from bridge.clients.shared.programs import find_program
from bridge.installing import choices, offers
from bridge.installing.checks import Check, failed, passed
from bridge.installing.entries.connection import connection
from bridge.installing.settings_files.parts import Part
from rooms.home.refused import Refused


def is_on_this_machine(client: Client) -> bool:
    """Never for a client that cannot be wired, since nothing says where to look."""
    try:
        return INSTALLING.require(client.name).settings_folder().is_dir() or bool(find_program(client.name))
    except Refused:
        return False


def wirable() -> list[Client]:
    return [CLIENTS[name] for name in INSTALLING.all()]


def expected() -> list[Client]:
    """The clients on this machine, but for those that the person left out."""
    left_out = choices.recalled().left_out
    return [client for client in CLIENTS.values() if client.name not in left_out and is_on_this_machine(client)]


def summary() -> dict[str, bool]:
    """Each expected client's title, and whether all its parts are in place."""
    return {client.title: all(check.state == "ok" for check in checks(client)) for client in expected()}


def checks(client: Client) -> Iterator[Check]:
    for part in (*INSTALLING.require(client.name).parts(), *(offers.parts(client) if offers.is_taken(client) else ())):
        try:
            yield _check(part)
        except Refused as refusal:
            yield unreadable(part.name, refusal)


def unreadable(name: str, refusal: Refused) -> Check:
    cause = refusal.reason.replace(" is left untouched", "").rpartition(". ")[0] or refusal.reason
    return failed(name, cause, "Put that right, then run `meat-proxy install`.")


def _check(part: Part) -> Check:
    if not part.is_current():
        if not part.is_present():
            return failed(part.name, f"missing from {part.file}")
        if f"Bearer {connection().token}" in str(part.settings()):
            return failed(part.name, f"{part.file} holds the token, which no longer belongs there")
        return failed(part.name, f"out of date in {part.file}")
    return passed(part.name, str(part.file))
