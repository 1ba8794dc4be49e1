"""Changing what a TOML text says while every comment stays beside what it describes."""

import difflib
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from functools import partial
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from bridge.installing.settings_files import syntax

Table = dict[str, Any]


def parse(text: str) -> Table:
    try:
        # A real nan is not equal to itself, so a file with one would always seem changed.
        return tomllib.loads(text, parse_float=lambda number: number if number.endswith("nan") else float(number))
    except tomllib.TOMLDecodeError as error:
        raise ValueError(syntax.explain_toml(text, error)) from None


def render(before: str, wanted: Table) -> str:
    """Each way's result is read back, so a layout that trips tomlkit is refused and never damaged."""
    before += "\n" if before and not before.endswith("\n") else ""
    for way in (_appended, _edited, partial(_edited, inline=True)):
        with suppress(TOMLKitError, ValueError):
            if parse(text := way(before, wanted)) == wanted:
                return text
    raise ValueError("its tables are laid out in a way that cannot be edited safely; give each a [header] line")


def _appended(before: str, wanted: Table) -> str:
    """tomlkit would put a new table beside its siblings, between the next table and that table's comment."""
    added = tomlkit.dumps(_additions(parse(before), wanted))
    return f"{before}\n{added}" if before and added.startswith("[") else before + added


def _additions(old: Table, new: Table) -> Table:
    return {
        key: _additions(old[key], value) if key in old else _compact(value)
        for key, value in new.items()
        if key not in old or (isinstance(value, dict) and isinstance(old[key], dict) and value != old[key])
    }


def _compact(value: Any) -> Any:
    """A table of one plain value takes one line."""
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and not isinstance(next(iter(value.values())), dict):
        return _inline(value)
    return {key: _compact(inner) for key, inner in value.items()}


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    made = tomlkit.inline_table()
    made.update({key: _inline(inner) for key, inner in value.items()})
    return made


def _edited(before: str, wanted: Table, inline: bool = False) -> str:
    """Among dotted keys, tomlkit gives a new table the wrong header, so there it has to be inline."""
    document = tomlkit.parse(before)
    _update(document, parse(before), wanted, inline)
    return _with_comments_of(before, document.as_string())


def _update(node: MutableMapping[str, Any], old: Table, new: Table, inline: bool) -> None:
    for key in old.keys() - new.keys():
        del node[key]
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(node[key], old[key], value, inline)
        elif key not in old or old[key] != value:
            node[key] = _inline(value) if inline or isinstance(node, InlineTable) else value


def _with_comments_of(before: str, after: str) -> str:
    """To tomlkit a table owns every comment up to the next header, and takes them along when it is deleted."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    lines = []
    for kind, old_from, old_to, new_from, new_to in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        lines += new[new_from:new_to]
        if kind != "equal":
            gone = old[old_from:old_to]
            lines += [line for line in gone if line.lstrip().startswith("#") and new.count(line) < old.count(line)]
    return "".join(lines)
