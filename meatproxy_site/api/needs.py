"""The list of needs, for a terminal."""

from typing import Any

from meatproxy_site.api.routes import route
from rooms import clock
from rooms.members import directory
from rooms.models import Room
from rooms.needs import handling, records, registry
from rooms.needs.registry import Need


@route("needs")
def list_needs(room: str | None = None, cwd: str = "") -> dict[str, Any]:
    """Those of the room, or else of the folder's if it has one, or else all. `elsewhere` counts the rest."""
    if room is not None:
        only: Room | None = directory.existing_or_of_repository(room, cwd)
    else:
        only = directory.find(directory.address_of(cwd)) if cwd else None
    every = registry.current()
    here = [need for need in every if need.is_shown_in(only)]
    return {"needs": described(here), "room": only and only.label, "elsewhere": len(every) - len(here)}


@route("needs/answer")
def answer(number: int, text: str = "", option: int | None = None) -> dict[str, Any]:
    need = handling.numbered(number)
    return _handled(need, handling.answer(need, text) if option is None else handling.choose(need, option))


@route("needs/dismiss")
def dismiss(number: int) -> dict[str, Any]:
    need = handling.numbered(number)
    handling.dismiss(need)
    return _handled(need, f"Dismissed: {need.text}")


def described(needs: list[Need]) -> list[dict[str, Any]]:
    numbers = records.of([need.key for need in needs])
    return [_described(need, numbers[need.key].pk) for need in needs]


def _described(need: Need, number: int) -> dict[str, Any]:
    commands, place, room = handling.commands(need, number), need.place, need.whose_room
    return {
        "number": number,
        "kind": need.kind,
        "text": need.text,
        "detail": need.body,
        "room": room and room.label,
        "agent": need.agent and need.agent.name,
        "since": need.since.isoformat(),
        "age": clock.age(need.since),
        "expires_at": need.expires_at and need.expires_at.isoformat(),
        "folder": place.folder or None,
        "pane": place.pane or None,
        "machine": place.machine or None,
        "options": [choice.label for choice in need.choices],
        "command": str(commands[0]) if commands else None,
        "commands": [{"label": each.label, "argv": list(each.words)} for each in commands],
    }


def _handled(need: Need, outcome: str) -> dict[str, Any]:
    return {"kind": need.kind, "name": need.agent and need.agent.name, "outcome": outcome or "Done."}
