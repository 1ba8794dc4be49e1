"""Readers for the value of a setting, as TOML or the environment gives it.

Each raises ValueError with what it expected.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

# They look like a space, and come with text that is copied from a page or typed with Option held down.
ODD_SPACES = "\u00a0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
UNSEEN = "\u00ad\u200b\u2060\ufeff"


def whole_number(least: int, most: int | None = None) -> Callable[[object], int]:
    expected = f"a whole number from {least} " + (f"to {most}" if most else "up")

    def read(value: object) -> int:
        digits = str(value).strip()
        if not digits.isdecimal() or int(digits) < least or (most and int(digits) > most):
            raise ValueError(expected)
        return int(digits)

    return read


def one_of(choices: tuple[str, ...]) -> Callable[[object], str]:
    def read(value: object) -> str:
        choice = str(value).strip().lower()
        if choice not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return choice

    return read


def some_of(choices: tuple[str, ...]) -> Callable[[object], tuple[str, ...]]:
    def read(value: object) -> tuple[str, ...]:
        words = value if isinstance(value, list) else str(value).replace(",", " ").split()
        chosen = tuple(dict.fromkeys(str(word).strip().lower() for word in words))
        if chosen == ("all",):
            return choices
        if not set(chosen) <= set(choices):
            raise ValueError(f"all, or a list from {', '.join(choices)}")
        return chosen

    return read


def switch(value: object) -> bool:
    return one_of(("true", "false", "1", "0", "yes", "no", "on", "off"))(value) in ("true", "1", "yes", "on")


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text in quotes")
    return value.strip()


def command(value: object) -> tuple[str, ...]:
    try:
        if isinstance(value, str):
            value = json.loads(value) if value.lstrip().startswith("[") else words_of(value)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, list) or not all(isinstance(word, str) for word in value):
        raise ValueError('a command, such as ["program", "--flag"]')
    for word in value:
        if unseen := next((each for each in word if each in UNSEEN), None):
            raise ValueError(f"a command with no invisible character (U+{ord(unseen):04X})")
        if word.startswith(("“", "‘", "„", "–", "—")):  # noqa: RUF001
            raise ValueError(f"a command with straight quotes and plain hyphens ({word[0]} is neither)")
    return tuple(value)


def words_of(line: str) -> list[str]:
    """As a shell splits it, but at every kind of space. Between quotes, each is kept."""
    import shlex

    reader = shlex.shlex(line, posix=True)
    reader.whitespace, reader.whitespace_split, reader.commenters = reader.whitespace + ODD_SPACES, True, ""
    return list(reader)


def table(value: object) -> dict[str, Any]:
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise ValueError("a table (in the environment, a JSON object)")
    return value


def commands_by_folder(value: object) -> dict[str, str]:
    expected = ValueError('a table of absolute paths and commands, such as { "~/code/app" = "npm ci" }')
    try:
        found = {Path(folder.strip()).expanduser(): text(command) for folder, command in table(value).items()}
    except (ValueError, RuntimeError):
        raise expected from None
    if not all(folder.is_absolute() for folder in found):
        raise expected
    return {str(folder): command for folder, command in found.items()}


def url(*schemes: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        scheme, separator, rest = text(value).partition("://")
        if not separator or scheme.lower() not in schemes:
            raise ValueError(f"a URL that starts with {schemes[0]}://")
        return f"{scheme.lower()}://{rest}"

    return read


def apprise_urls(value: object) -> tuple[str, ...]:
    """Only their shape: Apprise is too slow to load for every verb. A URL may hold commas and spaces of its own."""
    start = r"[A-Za-z][A-Za-z0-9]*://"
    entries = value if isinstance(value, list) else [value]
    pieces = [piece for entry in entries for piece in re.split(rf"[\s,](?={start})", str(entry))]
    found = dict.fromkeys(filter(None, (piece.strip(f", \t\r\n{ODD_SPACES}{UNSEEN}") for piece in pieces)))
    if not all(re.match(start, each) for each in found):
        raise ValueError("Apprise URLs, such as ntfy://my-topic")
    return tuple(found)


def origin(value: object) -> str:
    """As a browser writes it: lower case, with no default port and no path."""
    pattern = r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?/?"
    if not (found := re.fullmatch(pattern, str(value).strip().lower())) or int(found[3] or 0) > 65535:
        raise ValueError("a URL with no path, such as https://agents.example.com")
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" + ("" if port in (None, {"http": "80", "https": "443"}[scheme]) else f":{port}")


def ip_address(value: object) -> str:
    import ipaddress

    try:
        return str(ipaddress.IPv4Address(str(value).strip()))
    except ValueError:
        raise ValueError("an IPv4 address, such as 0.0.0.0") from None


def file(value: object) -> str:
    try:
        return str(Path(text(value)).expanduser().absolute())
    except RuntimeError:
        raise ValueError("the path of a file") from None
