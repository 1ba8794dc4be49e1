"""What a model means by a path. It writes patterns, line numbers and quotes, which as a file's name protect nothing.

A name that exists is never anything else. One that could be both a new file and a spelling of another means both.
"""

import glob
import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories import resources, windows_paths
from rooms.repositories.checkouts import check_path, joined
from rooms.repositories.volumes import folded

EXTENSION = r"\.[A-Za-z]\w{0,9}"
# Each holds the path in a group: in quotes, as a Markdown link, as an item of a list, or in a JSON array.
WRAPPERS = re.compile(
    r"""(?x)  "([^"]*)" | '([^']*)' | `+([^`]*)`+ | “([^”]*)” | <([^<>]*)> | \[[^]]*\]\(([^()]*)\) | [-*•]\ +(.*)
    | \[\s*(["'].*["'])\s*\] | (.*\S)[,;] | (.*\w\.[A-Za-z]\w*)[.:]""",
    re.DOTALL,
)
URL = re.compile(r"file:(?://(?:localhost)?)?(?=/)", re.IGNORECASE)
# It looks like a resource, which would protect no file.
LABELLED = re.compile(r"(?:file|folder|dir|path): *(.+)", re.IGNORECASE)
# Lines, as in a.py:10-20 and a.py#L10. After a file's name, also a test, a symbol or a remark.
LINES = re.compile(r"(.+?)(?::L?\d[-\d:,L ]*|#L\d[-\dLC]*)")
PART_OF_FILE = re.compile(rf"(.+?{EXTENSION})(?:[:#][^/]*| \([^/]*\)| lines? \d.*)")
# src/**, src/*, src/**/*.* and Go's src/...
WHOLE_FOLDER = re.compile(r"(|.*?/)(?:(?:\*+(?:\.\*)?|\.\.\.)(?:/|$))+")
BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
ESCAPE = re.compile(r"\\([][ (){}$&'])")
# What only a pattern has. Routes have other brackets: [id], [...rest], (group), +page@(app).svelte.
WILDCARD = re.compile(r"[*?|]|\{\w+\.\.\w+\}|\[(?:\w-\w)+\]|\[[!^]|\[\[:|!\(")
# A variable or a placeholder where the path begins. In lower case, $id is the name of a route.
UNKNOWN_START = re.compile(r"\$(?:[A-Z_]+(?:/|$)|[({])|%\w+%|<[^>]*>|\w+://|[!^]|:[(!^/]|\.\.\.+/|…")
DRIVE = re.compile(r"[A-Za-z]:/")
# Each spelling is undone in one step, and no model stacks more.
MAX_STEPS = 8
# Braces multiply. This is enough to read as many paths as one call may name, each counting as at least so long.
MAX_CHARACTERS, LEAST_COST = 40_000, 100


def meant(written: str, start: str, cwd: str = "", *, has_disk: bool = True) -> list[str]:
    """The resources and the plain paths, absolute or relative to `start`. Without the disk, no path exists."""
    check_path(written)
    return Reading(start, cwd, has_disk).read(written)


class Reading:
    def __init__(self, start: str, cwd: str, has_disk: bool) -> None:
        self.start, self.cwd, self.has_disk = start, cwd, has_disk
        self.budget = MAX_CHARACTERS

    def exists(self, text: str, test: Callable[[Path], bool] = os.path.lexists) -> bool:
        path = joined(text, self.start)
        return self.has_disk and path.is_absolute() and test(path)

    def read(self, written: str, depth: int = 0) -> list[str]:
        text = written.strip().strip("\ufeff\u200b").strip()
        self.budget -= max(len(written), LEAST_COST)
        if not text:
            raise Refused("a path is empty. Name a file or a folder.")
        check_path(text)
        if self.budget < 0 or depth > MAX_STEPS:
            raise Refused(f"{text[:200]!r} names too many paths. Name their folder, or each one plainly.")
        if os.name == "nt" and not resources.is_resource(text):
            text = windows_paths.plain(text)
        if self.exists(text):
            return [f"./{text}" if resources.is_resource(text) else text]
        if plainer := self._plainer(text):
            return [path for each in plainer for path in self.read(each, depth + 1)]
        if resource := resources.named(text):
            return [resource]
        self._refuse_if_no_name(text)
        return [text, *filter(self.exists, self._doubles(text))]

    def _plainer(self, text: str) -> list[str]:
        """The text with one spelling undone, if it has any."""
        if found := WRAPPERS.fullmatch(text):
            return [found[found.lastindex or 0]]
        if found := URL.match(text):
            return [unquote(text[found.end() :])]
        if found := LABELLED.fullmatch(text):
            return [found[1]]
        if "\\" in text and os.sep == "/":
            is_escaped = "/" in text or "\\]" in text or "\\ " in text
            return [(ESCAPE.sub(r"\1", text) if is_escaped else text).replace("\\", "/")]
        if several := self._several(text):
            return several
        if found := BRACES.search(text):
            return [text[: found.start()] + each.strip() + text[found.end() :] for each in found[1].split(",")]
        if found := PART_OF_FILE.fullmatch(text):
            return [found[1]]
        if (found := LINES.fullmatch(text)) and self.exists(found[1], os.path.isfile):
            return [found[1]]
        if found := WHOLE_FOLDER.fullmatch(text):
            return [found[1] or "."]
        is_mention = text.startswith("@") and not self.exists(text.partition("/")[0])
        return [text[1:]] if is_mention and text[1:2] not in "/" and self.exists(text[1:]) else []

    def _several(self, text: str) -> list[str]:
        """The items of a list in one string. A name may hold commas and spaces too, so each must look like a path."""
        if len(by_line := text.splitlines()) > 1:
            return list(filter(str.strip, by_line))
        items = re.split(r"(?:[,;|] ?(?:and )?| and )(?![^{]*\})", text, maxsplit=limits.PAGE)
        if len(items) > 1 and all(map(self._looks_like_a_path, items)):
            return items
        words = text.split(maxsplit=limits.PAGE)
        if len(words) > 1 and all(map(self._looks_like_a_path, words)):
            are_whole = [resources.is_resource(word) or self.exists(word) for word in words]
            is_plain = all(whole or "/" in word for word, whole in zip(words, are_whole, strict=True))
            starts_well = is_plain and not self.exists(words[0], os.path.isdir)
            if starts_well or all(are_whole) or self.exists(words[0], os.path.isfile):
                return words
        return []

    def _looks_like_a_path(self, item: str) -> bool:
        marks = rf"""{EXTENSION}(?::[-\d]+)?$|[/*}}]$|^["'`].*["'`]$"""
        item = item.strip()
        return bool(item) and (bool(re.search(marks, item)) or resources.is_resource(item) or self.exists(item))

    def _split(self, text: str) -> tuple[Path, Path]:
        """The part of a path that exists, and the rest."""
        path = Path(text)
        there = next(each for each in (*path.parents, Path()) if not each.name or self.exists(str(each)))
        return there, path.relative_to(there) if there != path else Path()

    def _refuse_if_no_name(self, text: str) -> None:
        there, rest = self._split(text)
        if wildcard := WILDCARD.search(str(rest)):
            folder = there / str(rest)[: wildcard.start()].rpartition("/")[0]
            raise Refused(
                f"{text[:200]!r} is a pattern, and a claim is on files and folders. "
                f"Name the folder {str(folder)[:200]!r}, or each file."
            )
        if not there.name and (UNKNOWN_START.match(text) or (os.sep == "/" and DRIVE.match(text))):
            raise Refused(f"{text[:200]!r} is not a path. Write it out, absolute or relative to your checkout.")
        if self.exists(str(there), os.path.isfile):
            raise Refused(f"nothing can be at {text[:200]!r}, because {str(there)[:200]!r} is a file. Name that.")

    def _doubles(self, text: str) -> Iterator[str]:
        """The other things that the name of a file yet to be made could mean."""
        there, rest = self._split(text)
        folder = joined(str(there), self.start)
        if not (self.has_disk and folder.is_absolute()):
            return
        yield unquote(text)
        if self.cwd:
            yield str(Path(self.cwd, text))
        if not there.name:
            # From the top of the checkout: after a slash, an @, the checkout's own name, or git's a/ and b/.
            first, _, inner = text.partition("/")
            if inner and first in ("", "a", "b", "@", Path(self.start).name):
                yield inner
        if re.search(r"\[[^]./]+\]", str(rest)):  # [ab].py beside a.py is a pattern, and [id].tsx a route.
            matches = glob.iglob(str(rest), root_dir=folder)  # noqa: PTH207
            yield from (str(there / match) for match in sorted(islice(matches, limits.PAGE)))
        with suppress(OSError, StopIteration):  # In other capitals, or with its accents encoded the other way.
            for name in rest.parts:
                folder /= next(each for each in os.listdir(folder) if folded(each) == folded(name))  # noqa: PTH208
            yield str(folder)
