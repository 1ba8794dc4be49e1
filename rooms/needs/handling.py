"""Seeing to a need of any kind, in the ways that its definition offers."""

from rooms.home.refused import Refused
from rooms.needs import records, registry
from rooms.needs.registry import Command, Need

LISTED_BY = "`meat-proxy needs` and the board show what does"


def find(key: str, called: str = "that") -> Need:
    if need := next((need for need in registry.current() if need.key == key), None):
        return need
    raise Refused(f"{called} no longer needs you. Nothing was changed; {LISTED_BY}.")


def numbered(number: int) -> Need:
    if record := records.numbered(number):
        return find(record.key, f"number {number}")
    raise Refused(f"nothing with the number {number} needs you. {LISTED_BY}.")


def commands(need: Need, number: int) -> list[Command]:
    """Every way to handle it from a terminal, the recommended one first."""
    answer = ["meat-proxy", "answer", str(number)]
    found = [*need.commands]
    found += [Command(choice.label, [*answer, str(place)]) for place, choice in enumerate(need.choices, 1)]
    if need.answer:
        found.append(Command("in your own words", [*answer, "TEXT"]))
    if not found and (words := need.place.command):
        found.append(Command("go to its chat", words))
    if need.may_be_dismissed:
        found.append(Command("", ["meat-proxy", "dismiss", str(number)]))
    return found


def choose(need: Need, number: int, person: str = "") -> str:
    """Take the choice with this number, counted from 1."""
    if not 1 <= number <= len(need.choices):
        raise Refused(f"there is no option {number}: it has {len(need.choices) or 'none'}. Nothing was changed.")
    choice = need.choices[number - 1]
    return choice.act(person) or ""


def answer(need: Need, words: str, person: str = "") -> str:
    """A number alone picks a choice, if it has any."""
    if need.choices and words.strip().isdecimal() and len(words) < 10:
        return choose(need, int(words), person)
    if not need.answer:
        how = "the number of one of its options" if need.choices else "no answer"
        raise Refused(f"that need takes {how}. `meat-proxy needs` shows how to handle it.")
    return need.answer(person, words) or ""


def dismiss(need: Need) -> None:
    if need.dismiss:
        need.dismiss()
    elif need.may_hide:
        records.hide(need.key, need.room.pk if need.room else None)
    else:
        raise Refused("that need cannot be dismissed. It goes when its cause does.")


def forget_ended() -> None:
    records.forget_all_but([need.key for need in registry.found()])
