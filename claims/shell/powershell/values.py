"""What PowerShell's operators and members make of values.

Every value is kept as a list of texts. A file is its whole path, and what only running would tell is UNKNOWN.
"""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.view import MAX_WORD, fits

Value = list[str]
# What a command hands on. It is worked out only if another turns out to need it.
Stream = Callable[[], Value]

ESCAPE = re.compile(r"`(.)", re.DOTALL)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "0": UNKNOWN}
# With no repetition and one group at most, a regular expression cannot take long.
QUICK_PATTERN = re.compile(r"(?!.*\(.*\()(?:\\.|[^\\*+?{\0]){1,100}")
# Nor can a few repeats of single characters, on a text as short as a path.
REPEAT = re.compile(r"(?<![\\)])[*+?]")
MAX_REPEATS, MAX_SHORT_TEXT = 2, 200
PATH_MEMBERS: dict[str, Callable[[Path], object]] = {
    **dict.fromkeys(("fullname", "path", "pspath", "providerpath", "source"), str),
    **dict.fromkeys(("directoryname", "directory", "parent"), lambda path: path.parent),
    "name": lambda path: path.name,
    "basename": lambda path: path.stem,
    "extension": lambda path: path.suffix,
}


def unknown() -> Value:
    return [UNKNOWN]


def joined(streams: Iterable[Stream]) -> Stream:
    ready = list(streams)
    return lambda: [item for stream in ready for item in stream()]


def text_of(value: Value) -> str:
    return " ".join(value)


def lines_of(value: Value) -> str:
    return "".join(f"{item}\n" for item in value)


def slashed(path: str) -> str:
    """PowerShell takes either separator, on every system."""
    return path.replace("\\", "/")


def unescaped(text: str) -> str:
    return ESCAPE.sub(lambda found: ESCAPES.get(found[1], found[1]), text)


def boolean(fact: bool | None) -> Value:
    return [UNKNOWN if fact is None else str(fact)]


def truth(value: Value) -> bool | None:
    return None if UNKNOWN in text_of(value) else text_of(value) not in ("", "0", "False")


def negated(fact: bool | None) -> bool | None:
    return None if fact is None else not fact


def is_like(text: str, pattern: str) -> bool:
    return fits(text.lower(), pattern.lower())


def regex(pattern: str, *, for_short_text: bool = False) -> re.Pattern[str] | None:
    plain = REPEAT.sub("", pattern[:MAX_WORD], MAX_REPEATS) if for_short_text else pattern[:MAX_WORD]
    try:
        return re.compile(pattern, re.IGNORECASE) if QUICK_PATTERN.fullmatch(plain) else None
    except re.error:
        return None


def operated(left: Value, operator: str, right: Value) -> Value:
    match operator, left, right:
        case "-and" | "-or", _, _:
            facts, decisive = {truth(left), truth(right)}, operator == "-or"
            return boolean(decisive if decisive in facts else None if None in facts else not decisive)
        case "+", [first], _:
            return [first + text_of(right)]
        case "+", _, _:
            return left + right
        case "-join", _, [between] if len(between) <= MAX_WORD:
            return [between.join(left)]
        case "-f", [form], _ if len(form + text_of(right)) <= MAX_WORD:
            return [re.sub(r"\{(\d)\}", lambda found: text_of(right[int(found[1]) :][:1]), form)]
        case "-replace", [text], [old, *new] if len(text + text_of(new)) <= MAX_WORD and "$" not in text_of(new):
            return [sought.sub(lambda _: text_of(new), text)] if (sought := regex(old)) else unknown()
    if UNKNOWN in text_of(left + right):
        return unknown()
    fact = compared(left, re.sub(r"^-(not)?", "", operator.replace("-ne", "-eq")), right)
    return boolean(negated(fact) if operator.startswith(("-not", "-ne")) else fact)


def compared(left: Value, test: str, right: Value) -> bool | None:
    match test, left, right:
        case ("eq", [one], [_] as others) | ("in", [one], others) | ("contains", others, [one]):
            return one.lower() in map(str.lower, others)
        case "like", [text], [pattern]:
            return is_like(text, pattern)
        case "match", [text], [pattern] if sought := regex(pattern, for_short_text=len(text) <= MAX_SHORT_TEXT):
            return bool(sought.search(text))
    return None


def member(call: Call, item: str, name: str) -> str:
    if UNKNOWN in item or len(item) > MAX_WORD:
        return UNKNOWN
    if name == "psiscontainer":
        return str(call.view.disk.is_folder(Path(item)))
    return str(PATH_MEMBERS[name](Path(item))) if name in PATH_MEMBERS else UNKNOWN
