"""Settings that waking needs, but that change how a person's client behaves. They are offered, and never assumed."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bridge.clients.capabilities import WAKING_SETTING, WakingSetting
from bridge.clients.contract import Client
from bridge.installing import choices
from bridge.installing.checks import Check, noted
from bridge.installing.progress import Run
from bridge.installing.settings_files.formats import COMMENTED_JSON, Settings, look_up, table, take_out
from bridge.installing.settings_files.parts import Part
from rooms.home import command_lines
from rooms.home.refused import Refused

NAME = "settings for waking"


def parts(client: Client) -> list[Part]:
    """All that goes in when the offer is taken."""
    offer = _offer_of(client)
    return [_settings(offer), *offer.parts()] if offer else []


def to_undo(client: Client) -> list[Part]:
    """A settings file that we have not changed is not even read."""
    offer = _offer_of(client)
    return offer.parts() if offer and not _replaced(offer) else parts(client)


def is_taken(client: Client) -> bool:
    """Whether through `install` or by hand. A file that cannot be read is for `check` to name."""
    with suppress(Refused):
        offer = _offer_of(client)
        return bool(offer and client.name not in choices.recalled().declined and not _missing(offer))
    return False


def is_wanted(run: Run, client: Client, asked_for: bool | None) -> bool:
    """By the flag, else by the settings as they are, else by asking once at a terminal."""
    if not (offer := _offer_of(client)):
        return False
    before = choices.recalled()
    if asked_for is None and not is_taken(client):
        run.tell(f"Its idle chats can be woken only with {_spelled(offer.VALUES)}. {offer.EFFECT}")
        if run.dry or client.name in before.declined or not (sys.stdin.isatty() and sys.stdout.isatty()):
            run.tell(_how_to_take(client))
            return False
        asked_for = _agrees(f"  Set that in {offer.file()}? [y/N] ")
    if asked_for is not None and not run.dry:
        declined = {*before.declined, client.name} - ({client.name} if asked_for else set())
        choices.remember(before._replace(declined=tuple(sorted(declined))))
    return asked_for is not False


def note_what_is_replaced(client: Client) -> None:
    """So that `uninstall` puts the person's values back, and leaves what they had set themselves."""
    offer, before = WAKING_SETTING.require(client.name), choices.recalled()
    if missing := _missing(offer):
        file = str(offer.file())
        choices.remember(before._replace(replaced={**before.replaced, file: _replaced(offer) | missing}))


def forget_what_was_replaced(client: Client) -> None:
    if (offer := _offer_of(client)) and _replaced(offer):
        before = choices.recalled()
        others = {file: values for file, values in before.replaced.items() if file != str(offer.file())}
        choices.remember(before._replace(replaced=others))


def check(client: Client) -> Iterator[Check]:
    if (offer := _offer_of(client)) and not is_taken(client):
        missing = {key: offer.VALUES[key] for key in _missing(offer)}
        why = f"{offer.file()} lacks {_spelled(missing)}" if missing else "you turned that down"
        yield noted(NAME, f"idle chats are not woken, because {why}", _how_to_take(client))


def _offer_of(client: Client) -> WakingSetting | None:
    offer = WAKING_SETTING.of(client.name)
    return offer if offer and (offer.WORKS_ON_WINDOWS or not command_lines.ON_WINDOWS) else None


def _settings(offer: WakingSetting) -> Part:
    def put(settings: Settings, dotted: str, value: Any) -> None:
        *tables, key = dotted.split(".")
        table(settings, *tables)[key] = value

    def add(settings: Settings) -> None:
        for dotted, value in offer.VALUES.items():
            put(settings, dotted, value)

    def remove(settings: Settings) -> None:
        for dotted, theirs in _replaced(offer).items():
            if look_up(settings, *dotted.split(".")) != offer.VALUES.get(dotted):
                continue  # They have changed it since.
            if theirs is None:
                take_out(settings, *dotted.split("."))
            else:
                put(settings, dotted, theirs)

    return Part(NAME, offer.file(), COMMENTED_JSON, add, remove)


def _missing(offer: WakingSetting) -> dict[str, Any]:
    """Each setting that is not as waking needs it, with the value that it has."""
    settings = _settings(offer).settings()
    found = {dotted: look_up(settings, *dotted.split(".")) for dotted in offer.VALUES}
    return {dotted: value for dotted, value in found.items() if value != offer.VALUES[dotted]}


def _replaced(offer: WakingSetting) -> dict[str, Any]:
    return choices.recalled().replaced.get(str(offer.file()), {})


def _spelled(values: dict[str, Any]) -> str:
    return " and ".join(f"{key} = {json.dumps(value)}" for key, value in values.items())


def _how_to_take(client: Client) -> str:
    return f"`meat-proxy install --waking --client {client.name}` sets that."


def _agrees(question: str) -> bool:
    with suppress(EOFError):
        return input(question).strip().lower() in ("y", "yes")
    return False
