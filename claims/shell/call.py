"""One simple command with its words expanded, as the rules in the table of commands see it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from claims.shell.effects import UNKNOWN, Change, Earlier, Effects, Output, unknown
from claims.shell.view import MAX_WORD, View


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
    earlier: Earlier
    run_command: Callable[["Call"], Output]
    run_script: Callable[["Call", str, list[str]], Output]

    def options(
        self, valued: str = "", *, flags: str = "", attached: str = "", leading: bool = False, whole: bool = False
    ) -> Options:
        """Split the words as getopt would.

        `valued` options take a value, and `attached` ones only what follows in the same word. With `leading`, options
        end at the first operand. With `whole`, `-abc` is one option. If the long `flags` are given, they and the
        valued ones may be abbreviated.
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
                name = in_full(name, f"{valued} {flags}") if flags else name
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
                    found.values.setdefault(name, []).append("")
        return found

    def path(self, word: str, *, follow: bool = True) -> Path | None:
        """The real path that a word names. Without `follow`, a link stands for itself, as it does for `rm`."""
        if not 0 < len(word) <= MAX_WORD or UNKNOWN in word or not (path := self.view.at(word, self.cwd)):
            return None
        if word.startswith("/dev/") and is_device(Path(word)):
            return Path(word)  # Resolved, it would be this process's own, or on Windows a file on some drive.
        return self.view.real(path, follow=follow or word.endswith("/"))

    def is_folder(self, word: str) -> bool:
        return bool((path := self.path(word)) and self.view.disk.is_folder(path))

    def contents(self, word: str) -> Output:
        """What a file will hold by now, if that is known."""
        if word in ("-", "/dev/stdin"):
            return self.stdin
        path = self.path(word)
        if (written := self.earlier.written.get(path or Path(word))) or path is None:
            return written or unknown
        return lambda: self.view.disk.text(path) or UNKNOWN

    def saves(self, word: str, output: Output) -> None:
        """A file whose path is not known, such as `$TMPDIR/fix.diff`, goes by that word."""
        self.earlier.written[self.path(word) or Path(word)] = output

    def inside(self, folder: str | None) -> "Call":
        return self if folder is None else replace(self, cwd=self.path(folder))

    def run(self, words: Sequence[str]) -> Output:
        return self.run_command(replace(self, words=words))

    def script(self, text: str, arguments: Sequence[str] = ()) -> Output:
        return self.run_script(self, text, list(arguments))

    def note(self, verb: str, paths: Iterable[Path | None]) -> None:
        for path in paths:
            if path is None:
                self.may_write_more()
            elif not (is_device(path) or self.view.is_in_cache(path)):
                self.effects.changes.append(Change(path, verb))
                self.earlier.written[path] = unknown

    def writes(self, words: Iterable[str]) -> None:
        self.note("write", (self.path(word) for word in words))

    def takes_away(self, verb: str, word: str, *, recursive: bool = True) -> None:
        path = self.path(word, follow=False)
        if path is None:
            self.may_write_more()
        elif self.view.disk.is_link(path):
            self.note(verb, [path])
        elif self.view.disk.exists(path) and (recursive or not self.view.disk.is_folder(path)):
            self.note(verb, [path])
            whole = path.parent if path.name == ".git" else path  # Staged work and stashes go with it.
            self.note(verb, (inner for inner in self.view.claimed.within(whole) if self.view.disk.exists(inner)))

    def may_write_more(self) -> None:
        """Note that the command may also write files which reading it does not reveal."""
        self.effects.opaque = True


def in_full(option: str, known: str) -> str:
    longer = {name for name in known.split() if name.startswith(option)}
    return longer.pop() if len(longer) == 1 else option


def is_device(path: Path) -> bool:
    r"""`C:\dev` is a folder like any other."""
    return not path.drive and path.parts[1:2] == ("dev",) and {"shm", ".."}.isdisjoint(path.parts)


Rule = Callable[[Call], Output | None]
