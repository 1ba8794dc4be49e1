"""`find`, with `-delete` and `-exec`, tried on the claimed paths and the folders that lead to them."""

import math
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

from claims.shell.call import Call
from claims.shell.commands import regexes
from claims.shell.commands.listings import claimed_in, listing
from claims.shell.effects import UNKNOWN, Output
from claims.shell.view import fits

ACTIONS = {"-delete", "-exec", "-execdir", "-ok", "-okdir", "-fprint"}
ALWAYS_TRUE = {"-a", "-and", "-d", "-xdev", "-mount", "-follow", "-true", "-daystart", "-noleaf", "-ls"}
AMOUNT = re.compile(r"([+-]?)(\d{1,12})([cbkMG]?)")
BYTES = {"c": 1, "": 512, "b": 512, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
SECONDS = {"-mtime": 24 * 3600, "-mmin": 60}
# The options before the paths, GNU's and BSD's. An `f` at the end takes a path.
LEADING = re.compile(r"-[EHLPXdsx]*f|-[EHLPXdsx]+|-O\d|--")
EXTENDED = ("posix-extended", "posix-egrep", "egrep", "posix-awk", "awk", "gnu-awk")


@dataclass
class Entry:
    shown: str
    is_folder: bool
    depth: int
    pruned: bool = False

    @property
    def name(self) -> str:
        return self.shown.rstrip("/").rpartition("/")[2]


# None means that only running it would tell. What hangs on such a test counts as done.
Test = Callable[[Entry], bool | None]


def find(call: Call) -> Output | None:
    if not ACTIONS.intersection(call.words):
        return lambda: search(call)
    call.may_write_more()
    return search(call).__str__


def search(call: Call) -> str:
    head = list(takewhile(lambda word: LEADING.fullmatch(word) or not word.startswith(("-", "(", "!")), call.words))
    tops = [word for word in head if not word.startswith("-")]
    is_extended = any("E" in word for word in head if word.startswith("-"))
    expression = Expression(call, list(call.words[len(head) :]), is_extended)
    test = expression.either()
    matched = [shown for top in tops or ["."] for shown in expression.visit(top, test)]
    return listing(expression.printed if expression.prints else matched)


@dataclass
class Expression:
    call: Call
    words: list[str]
    is_extended: bool
    depths: dict[str, int] = field(default_factory=dict)
    prints: bool = False
    printed: list[str] = field(default_factory=list)

    def visit(self, top: str, test: Test) -> Iterator[str]:
        seen: dict[str, Entry] = {}
        stem = top.rstrip("/")
        for shown, _, is_folder in claimed_in(self.call, top):
            steps = [step for step in shown[len(stem) :].split("/") if step]
            for depth in range(len(steps) + 1):
                name = "/".join((stem, *steps[:depth])) if depth else top
                if name not in seen:
                    seen[name] = Entry(name, depth < len(steps) or is_folder, depth)
                    in_range = self.depths.get("-mindepth", 0) <= depth <= self.depths.get("-maxdepth", depth)
                    if in_range and test(seen[name]) is not False:
                        yield name
                if seen[name].pruned:
                    break

    def take(self) -> str:
        return self.words.pop(0) if self.words else UNKNOWN

    def either(self) -> Test:
        groups: list[list[Test]] = [[]]
        while self.words and self.words[0] != ")":
            self.call.view.spend()
            if self.words[0] in ("-o", "-or"):
                self.take()
                groups.append([])
            else:
                groups[-1].append(self.single())
        return lambda entry: until(True, (until(False, (test(entry) for test in group)) for group in groups))

    def single(self) -> Test:
        match word := self.take():
            case "(":
                inner = self.either()
                self.take()
                return inner
            case "!" | "-not":
                negated = self.single()
                return lambda entry: None if (result := negated(entry)) is None else not result
            case "-name" | "-iname" | "-path" | "-ipath" | "-wholename":
                return named(word, self.take())
            case "-regex" | "-iregex":
                pattern = self.take()
                fits_regex = partial(regexes.matches, pattern, extended=self.is_extended, any_case="i" in word)
                return lambda entry: UNKNOWN not in pattern and fits_regex(entry.shown)
            case "-regextype":
                self.is_extended = self.take() in EXTENDED
                return lambda entry: True
            case "-depth":  # With a number, it is BSD's test.
                level = AMOUNT.fullmatch(self.words[0]) and AMOUNT.fullmatch(self.take()) if self.words else None
                return lambda entry: not level or compares(entry.depth, level)
            case "-type":
                kinds = self.take()
                return lambda entry: ("d" if entry.is_folder else "f") in kinds
            case "-maxdepth" | "-mindepth":
                if (depth := self.take()).isdecimal():
                    self.depths[word] = int(depth)
                return lambda entry: True
            case "-size" | "-mtime" | "-mmin" | "-empty":
                amount = "0c" if word == "-empty" else self.take()
                return lambda entry: self.measure(word, amount, entry)
            case "-prune" | "-print" | "-print0" | "-delete":
                self.prints |= word.startswith("-print")
                return lambda entry: self.act(word, entry)
            case "-exec" | "-execdir" | "-ok" | "-okdir":
                command = list(takewhile(lambda word: word not in (";", "+"), self.words))
                del self.words[: len(command) + 1]
                return lambda entry: self.execute(command, entry, in_its_folder=word.endswith("dir"))
        return lambda entry: True if word in ALWAYS_TRUE else None

    def measure(self, test: str, amount: str, entry: Entry) -> bool | None:
        path, wanted = self.call.path(entry.shown), AMOUNT.fullmatch(amount)
        if not (wanted and path and (stamp := self.call.view.disk.stamp(str(path)))):
            return None
        if test in SECONDS:
            actual = int((time.time() - stamp[0] / 1e9) // SECONDS[test])
        else:
            actual = math.ceil(stamp[1] / BYTES[wanted[3]])
        return compares(actual, wanted)

    def act(self, action: str, entry: Entry) -> bool:
        if action == "-prune":
            entry.pruned = True
        elif action == "-delete":
            self.call.takes_away("delete", entry.shown, recursive=False)
        else:
            self.printed.append(entry.shown)
        return True

    def execute(self, command: list[str], entry: Entry, *, in_its_folder: bool) -> bool:
        """A search for text is tried. After any other command that may be a test, nothing is taken to happen."""
        folder, name = (entry.shown.rpartition("/")[0] or ".", entry.name) if in_its_folder else (None, entry.shown)
        words = [word.replace("{}", name) for word in command]
        if words[:1] in (["grep"], ["ggrep"]):
            words = ["grep", "-l", *(word for word in words[1:] if word != "-q")]
            return name in self.call.inside(folder).run(words)().splitlines()
        self.call.inside(folder).run(words)
        return words[:1] in (["echo"], ["cp"], ["ls"], ["chmod"])


def compares(actual: int, amount: re.Match[str]) -> bool:
    return {"+": actual > int(amount[2]), "-": actual < int(amount[2]), "": actual == int(amount[2])}[amount[1]]


def until(decisive: bool, results: Iterator[bool | None]) -> bool | None:
    """`any` for True and `all` for False, with room for an unknown result."""
    outcome: bool | None = not decisive
    for result in results:
        if result is decisive:
            return decisive
        outcome = None if result is None else outcome
    return outcome


def named(test: str, pattern: str) -> Test:
    if UNKNOWN in pattern:
        return lambda entry: False
    fold = str.lower if test.startswith("-i") else str
    return lambda entry: fits(fold(entry.name if test in ("-name", "-iname") else entry.shown), fold(pattern))
