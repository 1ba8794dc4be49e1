"""Changing what a JSON text with comments says, one member at a time, so that every other character stays."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Table = dict[str, Any]

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)", re.DOTALL)
_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[}}\]])")
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def plain(text: str) -> str:
    """As JSON proper, with each character where it was, so that an error names the right line."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def render(before: str, wanted: Table) -> str:
    text = before if plain(before).strip() else f"{before.rstrip()}\n{{}}\n".lstrip()
    indent = re.search(r'^[ \t]+(?=")', plain(text), re.MULTILINE)
    while (edited := _next_edit(text, plain(text).index("{"), wanted, indent[0] if indent else "  ")) is not None:
        text = edited
    return text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[0]) if found[1] else found[0], text)


def _members(source: str, brace: int) -> Iterator[Member]:
    def after_separators(position: int) -> int:
        return found.end() if (found := _SEPARATORS.match(source, position)) else position

    end = brace + 1
    while source[start := after_separators(end)] != "}":
        key, end = _decode(source, start)
        end = _decode(source, value_start := after_separators(end))[1]
        yield Member(key, start, value_start, end)


def _next_edit(text: str, brace: int, wanted: Table, indent: str, depth: int = 1) -> str | None:
    """The text with one difference less in the object that opens at `brace`. None if there is none."""
    source = plain(text)
    members = list(_members(source, brace))
    for member in members:
        if member.key not in wanted:
            return _without(text, brace, member)
        old, new = json.loads(source[member.value_start : member.end]), wanted[member.key]
        if old != new and isinstance(old, dict) and isinstance(new, dict):
            return _next_edit(text, member.value_start, new, indent, depth + 1)
        if old != new:
            return text[: member.value_start] + _written(new, indent, depth) + text[member.end :]
    for key in wanted:
        if all(member.key != key for member in members):
            added = f"{json.dumps(key, ensure_ascii=False)}: {_written(wanted[key], indent, depth)}"
            return _with(text, brace, added + "," * bool(members), indent, depth)
    return None


def _written(value: Any, indent: str, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False).replace("\n", "\n" + indent * depth)


def _with(text: str, brace: int, added: str, indent: str, depth: int) -> str:
    """It goes first, where no line of the person's has to gain a comma."""
    inside, line = brace + 1, f"\n{indent * depth}{added}"
    if text[inside] == "}":
        return f"{text[:inside]}{line}\n{indent * (depth - 1)}{text[inside:]}"
    rest_of_line = re.compile(r"[ \t]*(//[^\n]*)?(?=\n)").match(text, inside)
    if not rest_of_line:
        return text[:inside] + re.sub(r"\n\s*", " ", added) + text[inside:]
    return text[: rest_of_line.end()] + line + text[rest_of_line.end() :]


def _without(text: str, brace: int, member: Member) -> str:
    code = _blanked(_COMMENT, text)
    head, tail = text[: member.start], text[member.end :]
    if comma := re.compile(r"\s*,").match(code, member.end):
        tail = text[member.end : comma.end() - 1] + text[comma.end() :]
    elif (earlier := code[: member.start].rstrip()).endswith(","):
        head = head[: len(earlier) - 1] + head[len(earlier) :]
    comments = [found[1] for found in _COMMENT.finditer(text, member.start, member.end) if found[1]]
    margin = head[len(head.rstrip(" \t")) :]
    if comments:
        return head + f"\n{margin}".join(comments) + ("" if tail.startswith("\n") else "\n") + tail
    if tail.startswith("\n"):
        head = head.removesuffix(f"\n{margin}")
    is_empty = len(head.rstrip()) == brace + 1 and tail.lstrip().startswith("}")
    return head.rstrip() + tail.lstrip() if is_empty else head + tail
