"""Rules for the cmdlets that hand on the paths or the text which another command then uses.

As in bash, a search is tried only on the claimed paths, and UNKNOWN stands for its other results.
"""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.powershell.parameters import Given
from claims.shell.powershell.values import Stream, Value, boolean, member, regex, slashed, text_of, unknown


def beneath(call: Call, word: str) -> Iterator[str]:
    if top := call.path(word):
        yield from (Path(path).as_posix() for path, _ in call.view.claimed_under(top))


def children(call: Call, given: Given) -> Stream:
    depth = text_of(given["depth"])

    def is_in_reach(path: str, top: Path) -> bool:
        return path != top.as_posix() and (not depth or len(Path(path).parts) - len(top.parts) <= int(depth) + 1)

    def found() -> Iterator[str]:
        is_deep, words = given.has("recurse") or bool(depth), [*map(slashed, given["path"])]
        if is_deep and len(words) == 1 and "*" in (last := PurePosixPath(words[0])).name:
            # `src\*.py` then means every such file beneath `src`.
            given.named |= {"path": [str(last.parent)], "filter": given["filter"] or [last.name]}
        are_matches = any("*" in word for word in given["path"])
        for word in given.items(call) or ([] if given.piped else ["."]):
            top = call.path(word, follow=False)
            if top and (are_matches or not call.view.disk.is_folder(top)):
                yield from [top.as_posix()] if call.view.disk.exists(top) else []
            elif top and is_deep:
                yield from (path for path in beneath(call, word) if is_in_reach(path, top))
            elif top:
                yield from ((top / name).as_posix() for name in call.view.names_matching(top, "*"))

    def is_wanted(path: str) -> bool:
        return given.wants(path) and not given.has("file" if call.view.disk.is_folder(Path(path)) else "directory")

    def listed() -> Value:
        paths = [Path(path) for path in found() if is_wanted(path)]
        return [*(path.name if given.has("name") else str(path) for path in paths), UNKNOWN]

    return listed if re.fullmatch("[0-9]{0,6}", depth) and not given["attributes"] else unknown


def item(call: Call, given: Given) -> Stream:
    return lambda: [str(call.path(word, follow=False) or UNKNOWN) for word in given.items(call) if given.wants(word)]


def content(call: Call, given: Given) -> Stream:
    if given["totalcount"] or given["head"] or given["first"] or given["tail"] or given["last"]:
        return unknown
    # What a file holds now, since a later command may write it.
    texts = [call.contents(word) for word in given.paths(call)] or [lambda: UNKNOWN]
    return lambda: [line for text in texts for line in ([text()] if given.has("raw") else text().splitlines())]


def exists(call: Call, given: Given) -> Stream:
    """An earlier command may have made it, or taken it away."""
    paths = [call.path(word) for word in given.items(call)]
    is_plain = len(paths) == 1 and not (given.is_choosy or given["pathtype"])
    if not (is_plain and paths[0]) or paths[0] in call.earlier.written:
        return unknown
    is_there = call.view.disk.exists(paths[0])
    return boolean(is_there if is_there or call.effects.only_reads else None).copy


def search(call: Call, given: Given) -> Stream:
    """A match stands for its file."""

    def files() -> Value:
        pattern = text_of(given["pattern"])
        sought = regex(re.escape(pattern) if given.has("simplematch") else pattern)
        if not sought or given.has("notmatch"):
            return unknown()
        paths = (path for path in map(call.path, given.items(call)) if path and call.view.claimed.covers(path))
        found = [str(path) for path in paths if sought.search(call.view.disk.text(path))]
        return boolean(bool(found) or None) if given.has("quiet") else [*found, UNKNOWN]

    return files


def select(call: Call, given: Given) -> Stream:
    if set(given.named) - {"expandproperty", "unique"}:
        return unknown
    name = text_of(given["expandproperty"]).lower()
    return lambda: [member(call, each, name) if name else each for each in given.input()]


def join(call: Call, given: Given) -> Stream:
    rest = [*given["childpath"], *given["additionalchildpath"], *given.rest]
    return lambda: ["/".join([start, *rest]) for start in given["path"] or given.input()]


def split(call: Call, given: Given) -> Stream:
    part = "name" if given.has("leaf") else "parent"
    return lambda: [member(call, slashed(path), part) for path in given["path"] or given.input()]


def location(call: Call, given: Given) -> Stream:
    return lambda: [str(call.cwd or UNKNOWN)]


def program(call: Call, given: Given) -> Stream:
    return given["name"].copy


def passes_on(call: Call, given: Given) -> Stream:
    return lambda: [*given.input(), *given.rest]


def reads(call: Call, given: Given) -> None:
    """Changes no file."""
