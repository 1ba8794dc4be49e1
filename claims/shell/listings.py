"""Rules for commands that print the paths which another command then changes.

A search is never carried out in full. It is tried on the claimed paths, and UNKNOWN stands for its other results.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from claims.shell.call import Call, Output
from claims.shell.effects import UNKNOWN
from claims.shell.view import fits
from claims.shell.words import choices

# A pattern that is plain text, but for escaped punctuation and `\b`. A dot is taken as a dot, which can only find less.
PLAIN_PATTERN = re.compile(r"(?:[^\\^$*+?()\[\]{}|\0]|\\[./b-])+")
GREP_VALUED = "-e --regexp --include --exclude --exclude-dir -g --glob -t --type -A -B -C -m -f"
GREP_UNDERSTOOD = "-e --regexp --include -g --glob -t --type -l --files-with-matches -r -R -F -E -w -i -I -Z -0 --null"


def listing(paths: Iterable[str]) -> str:
    return "".join(f"{path}\n" for path in (*paths, UNKNOWN))


def claimed_in(call: Call, word: str) -> Iterator[tuple[str, Path]]:
    """The claimed paths at or beneath a word, each as a search from that word would print it."""
    if top := call.path(word):
        for path in call.view.claimed_under(top):
            yield word if path == top else f"{word.rstrip('/')}/{path.relative_to(top)}", path


def echo(call: Call) -> Output:
    options = call.options(leading=True)
    text = " ".join(options.operands) + "\n"
    return lambda: UNKNOWN if options.has("-e") else text


def printf(call: Call) -> Output | None:
    if call.words and call.words[0] in (r"%s\n", r"%s\0"):
        return lambda: "".join(f"{word}\n" for word in call.words[1:])
    return None


def pwd(call: Call) -> Output:
    return lambda: str(call.cwd or UNKNOWN)


def cat(call: Call) -> Output | None:
    return None if call.words else call.stdin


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
            for shown, path in claimed_in(call, top):
                wanted = (recursive or shown == top) and any(fits(path.name, name) for name in names)
                if wanted and sought.search(call.view.disk.text(path)):
                    yield shown


def plain_choices(pattern: str, extended: bool) -> str:
    """As a regular expression that cannot take long, if it is only a choice between plain texts."""
    texts = pattern.split("|" if extended else r"\|")
    if not all(map(PLAIN_PATTERN.fullmatch, texts)):
        return ""
    return "|".join(r"\b".join(re.escape(part.replace("\\", "")) for part in text.split(r"\b")) for text in texts)
