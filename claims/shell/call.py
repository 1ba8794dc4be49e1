"""One simple command with its words expanded, as the rules in the table of commands see it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from claims.shell.effects import UNKNOWN, Change, Effects
from claims.shell.view import MAX_WORD, View

# What a command prints. It is worked out only if another command turns out to need it.
Output = Callable[[], str]


def unknown() -> str:
    return UNKNOWN


@dataclass
class Options:
    values: dict[str, list[str]] = field(default_factory=dict)
    operands: list[str] = field(default_factory=list)
    before_dashes: int | None = None  # How many operands came before `--`.

    def has(self, names: str) -> bool:
        return any(name in self.values for name in names.split())

    def all(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.values.get(name, [])]

    def last(self, names: str) -> str | None:
        return next(reversed(self.all(names)), None)


@dataclass(frozen=True)
class Call:
    words: Sequence[str]  # Without the command's own name.
    cwd: Path | None
    variables: Mapping[str, str]
    stdin: Output
    view: View
    effects: Effects
    run_command: Callable[["Call"], Output]
    run_script: Callable[["Call", str], Output]

    def options(self, valued: str = "", *, attached: str = "", leading: bool = False, whole: bool = False) -> Options:
        """Split the words as getopt would.

        `valued` options take a value, and `attached` ones only what follows in the same word. With `leading`, options
        end at the first operand. With `whole`, `-abc` is one option.
        """
        found, words = Options(), iter(self.words)
        takes_value, takes_rest = valued.split(), attached.split()
        for word in words:
            if word == "--":
                found.before_dashes = len(found.operands)
                found.operands += words
            elif not word.startswith("-") or word == "-":
                found.operands += [word, *words] if leading else [word]
            elif whole or word.startswith("--"):
                name, equals, value = word.partition("=")
                found.values.setdefault(name, []).append(
                    next(words, "") if name in takes_value and not equals else value
                )
            else:
                for end, letter in enumerate(word[1:], start=2):
                    name = f"-{letter}"
                    if name in takes_value or name in takes_rest:
                        value = word[end:] or (next(words, "") if name in takes_value else "")
                        found.values.setdefault(name, []).append(value)
                        break
                    found.values[name] = [""]
        return found

    def path(self, word: str, *, follow: bool = True) -> Path | None:
        """The real path that a word names. Without `follow`, a link stands for itself, as it does for `rm`."""
        start = Path("/") if word.startswith("/") else self.cwd
        if not 0 < len(word) <= MAX_WORD or UNKNOWN in word or start is None:
            return None
        self.view.spend()
        path = start / word
        if follow or path.name in ("", "..") or word.endswith("/"):
            return self.view.disk.real(path)
        return self.view.disk.real(path.parent) / path.name

    def inside(self, folder: str | None) -> "Call":
        return self if folder is None else replace(self, cwd=self.path(folder))

    def run(self, words: Sequence[str]) -> Output:
        return self.run_command(replace(self, words=words))

    def note(self, verb: str, paths: Iterable[Path | None]) -> None:
        for path in paths:
            if path is None:
                self.shrug()
            elif not (path.is_relative_to("/dev") or self.view.is_litter(path)):
                self.effects.changes.append(Change(path, verb))

    def writes(self, words: Iterable[str]) -> None:
        self.note("write", (self.path(word) for word in words))

    def takes_away(self, verb: str, word: str, *, recursive: bool = True) -> None:
        path = self.path(word, follow=False)
        if path is None:
            self.shrug()
        elif self.view.disk.real(path) != path:
            self.note(verb, [path])
        elif self.view.disk.exists(path) and (recursive or not self.view.disk.is_folder(path)):
            within = [claimed for claimed in self.view.claimed if claimed.is_relative_to(path) and claimed != path]
            self.note(verb, [path, *filter(self.view.disk.exists, within)])

    def shrug(self) -> None:
        self.effects.opaque = True


Rule = Callable[[Call], Output | None]
