"""Seeing to a need of any kind, in the ways that its definition offers."""

from rooms.home.refused import Refused
from rooms.needs import registry
from rooms.needs.registry import Need


def find(key: str) -> Need:
    if need := next((need for need in registry.current() if need.key == key), None):
        return need
    raise Refused("that no longer needs you. Nothing was changed; `meat-proxy needs` and the board show what does.")


def choose(need: Need, number: int, person: str = "") -> str:
    """Take the choice with this number, counted from 1."""
    if not 1 <= number <= len(need.choices):
        raise Refused(f"there is no option {number}: that need has {len(need.choices) or 'none'}.")
    return need.choices[number - 1].act(person) or ""


def dismiss(need: Need) -> None:
    if not need.dismiss:
        raise Refused("that need cannot be dismissed. It goes when its cause does.")
    need.dismiss()
