"""Rules for commands that print the paths which another command then changes.

A search is never carried out in full. It is tried on the claimed paths, and UNKNOWN stands for its other results.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN, Output
from claims.shell.syntax.scanner import c_unescaped
from claims.shell.view import fits
from claims.shell.words import choices

# A pattern that is plain text, but for escaped punctuation and `\b`. A dot is taken as a dot, which can only find less.
PLAIN_PATTERN = re.compile(r"(?:[^\\^$*+?()\[\]{}|\0]|\\[./b-])+")
MAX_JOINED = 20  # More files than this are given to `cat` to be read, not to be piped into a shell or a patch.
GREP_VALUED = "-e --regexp --include --exclude --exclude-dir -g --glob -t --type -A -B -C -m -f"
GREP_UNDERSTOOD = "-e --regexp --include -g --glob -t --type -l --files-with-matches -r -R -F -E -w -i -I -Z -0 --null"


def listing(paths: Iterable[str]) -> str:
    return "".join(f"{path}\n" for path in (*paths, UNKNOWN))


def claimed_in(call: Call, word: str) -> Iterator[tuple[str, str, bool]]:
    """Each claimed path at or beneath a word: as a search would print it, as it is, and whether it is a folder."""
    if top := call.path(word):
        start = len(str(top).rstrip(os.sep))
        for path, is_folder in call.view.claimed_under(top):
            inner = path[start:].replace(os.sep, "/")
            yield word.rstrip("/") + inner if inner else word, path, is_folder


def echo(call: Call) -> Output:
    flags = "".join(takewhile(re.compile("-[neE]+").fullmatch, call.words))
    words = call.words[flags.count("-") :]
    return lambda: (c_unescaped if "e" in flags else str)(" ".join(words)) + "\n"


def zsh_print(call: Call) -> Output | None:
    options = call.options("-f -u -v -C", leading=True)
    between = "\n" if options.has("-l -N") else " "
    return None if options.has("-f -v") else lambda: between.join(options.operands) + "\n"


def printf(call: Call) -> Output | None:
    if not call.words or re.search("%[^s]|^-v", call.words[0]):
        return None

    def printed() -> str:
        first, *rest = c_unescaped(call.words[0].replace(r"\0", r"\n")).split("%s")
        values = list(reversed(call.words[1:]))
        text: list[str] = []
        while not text or (values and rest):
            text += [first, *((values.pop() if values else "") + after for after in rest)]
        return "".join(text)

    return printed


def yes(call: Call) -> Output:
    return lambda: "y\n"


def sort(call: Call) -> Output | None:
    """The order of the paths does not matter here."""
    options = call.options("-o --output -k -t -S -T")
    call.writes(options.all("-o --output"))
    return call.contents(next(iter(options.operands), "-"))


def which(call: Call) -> Output:
    """`which rm` prints another name for the same program."""
    return lambda: "".join(f"{word}\n" for word in call.options().operands)


def realpath(call: Call) -> Output:
    return lambda: "".join(f"{call.path(word) or UNKNOWN}\n" for word in call.options().operands)


def dirname(call: Call) -> Output:
    return lambda: "".join(f"{UNKNOWN if UNKNOWN in word else Path(word).parent}\n" for word in call.words)


def pwd(call: Call) -> Output:
    return lambda: str(call.cwd or UNKNOWN)


def cat(call: Call) -> Output | None:
    options = call.options()
    outputs = [call.contents(word) for word in options.operands[:MAX_JOINED] or ["-"]]
    return None if options.values else lambda: "".join(output() for output in outputs)


def ls(call: Call) -> Output | None:
    options = call.options()
    if set(options.values) - {"-1"}:
        return None
    return lambda: listing(w for w in options.operands if (path := call.path(w)) and not call.view.disk.is_folder(path))


@dataclass(frozen=True)
class Searches:
    """Prints, with `-l`, the files that hold some text, like `grep`."""

    recursive: bool = False
    extended: bool = False

    def __call__(self, call: Call) -> Output:
        return lambda: listing(self.files(call))

    def files(self, call: Call) -> Iterator[str]:
        options = call.options(GREP_VALUED)
        words = [*options.all("-e --regexp")[:1], *options.operands]
        if (
            not words
            or not options.has("-l --files-with-matches")
            or set(options.values) - set(GREP_UNDERSTOOD.split())
        ):
            return
        text, *tops = words
        pattern = re.escape(text) if options.has("-F") else plain_choices(text, self.extended or options.has("-E"))
        if not pattern:
            return
        sought = re.compile(rf"\b(?:{pattern})\b" if options.has("-w") else pattern)
        names = [*options.all("--include -g --glob"), *(f"*.{kind}" for kind in options.all("-t --type"))] or ["*"]
        if any(name.startswith("!") for name in names):
            return
        names = [choice for name in names for choice in choices(name, call.view)]
        recursive = self.recursive or options.has("-r -R")
        for top in tops or ["."]:
            for shown, path, _ in claimed_in(call, top):
                wanted = (recursive or shown == top) and any(fits(shown.rpartition("/")[2], name) for name in names)
                if wanted and sought.search(call.view.disk.text(Path(path))):
                    yield shown


def plain_choices(pattern: str, extended: bool) -> str:
    """As a regular expression that cannot take long, if it is only a choice between plain texts."""
    texts = pattern.split("|" if extended else r"\|")
    if not all(map(PLAIN_PATTERN.fullmatch, texts)):
        return ""
    return "|".join(r"\b".join(re.escape(part.replace("\\", "")) for part in text.split(r"\b")) for text in texts)
