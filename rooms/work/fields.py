"""Checking the short texts that make up a report or an ask."""

from collections.abc import Sequence

from rooms.home.refused import Refused


def paragraph(written: str, name: str, length: int) -> str:
    text = "\n".join(written.lstrip("\ufeff").strip().splitlines())
    if "\0" in text:
        raise Refused(f"{name} contains a NUL character. Remove it.")
    if len(text) > length:
        raise Refused(f"{name} is {len(text):,} characters long. Shorten it to {length:,}.")
    return text


def line(written: str, name: str, length: int) -> str:
    """On one line, so that it cannot pass for another row of a list."""
    return paragraph(" ".join(written.split()), name, length)


def choice(written: str, name: str, choices: Sequence[str], *, required: bool = False) -> str:
    """One of the choices, in any letter case, or nothing."""
    chosen = written.strip().lower()
    if chosen not in choices and (chosen or required):
        raise Refused(f"there is no {name} {written[:40]!r}. Use one of: {', '.join(choices)}.")
    return chosen


def shortened(text: str, length: int) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= length else f"{flat[: length - 1]}…"
