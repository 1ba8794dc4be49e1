"""`find`, with `-delete` and `-exec`, tried on the claimed paths and the folders that lead to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from claims.shell.call import Call, Output
from claims.shell.effects import UNKNOWN
from claims.shell.listings import claimed_in, listing
from claims.shell.view import fits

ACTIONS = {"-delete", "-exec", "-execdir", "-ok", "-fprint"}


class NotUnderstood(Exception):
    pass


@dataclass
class Entry:
    shown: str
    is_folder: bool
    pruned: bool = False


Test = Callable[[Entry], bool]


def find(call: Call) -> Output | None:
    if not ACTIONS.intersection(call.words):
        return lambda: search(call)
    call.shrug()
    search(call)
    return None


def search(call: Call) -> str:
    tops = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), call.words))
    expression = Expression(call, list(call.words[len(tops) :]))
    try:
        test = expression.either()
    except NotUnderstood:
        return UNKNOWN
    matched = [shown for top in tops or ["."] for shown in expression.visit(top, test)]
    return listing(expression.printed if expression.prints else matched)


@dataclass
class Expression:
    call: Call
    words: list[str]
    depths: dict[str, int] = field(default_factory=dict)
    prints: bool = False
    printed: list[str] = field(default_factory=list)

    def visit(self, top: str, test: Test) -> Iterator[str]:
        seen: dict[str, Entry] = {}
        for shown, path in claimed_in(self.call, top):
            steps = Path(shown).relative_to(top).parts
            for depth in range(len(steps) + 1):
                name = "/".join((top.rstrip("/"), *steps[:depth])) if depth else top
                if name not in seen:
                    seen[name] = Entry(name, depth < len(steps) or self.call.view.disk.is_folder(path))
                    in_range = self.depths.get("-mindepth", 0) <= depth <= self.depths.get("-maxdepth", depth)
                    if in_range and test(seen[name]):
                        yield name
                if seen[name].pruned:
                    break

    def take(self) -> str:
        if not self.words or UNKNOWN in self.words[0]:
            raise NotUnderstood
        return self.words.pop(0)

    def either(self) -> Test:
        groups: list[list[Test]] = [[]]
        while self.words and self.words[0] != ")":
            if self.words[0] in ("-o", "-or"):
                self.take()
                groups.append([])
            else:
                groups[-1].append(self.single())
        return lambda entry: any(all(test(entry) for test in group) for group in groups)

    def single(self) -> Test:
        match word := self.take():
            case "(":
                inner = self.either()
                self.take()
                return inner
            case "!" | "-not":
                negated = self.single()
                return lambda entry: not negated(entry)
            case "-name" | "-iname" | "-path" | "-wholename":
                return named(word, self.take())
            case "-type":
                kind = self.take()
                return lambda entry: kind == ("d" if entry.is_folder else "f")
            case "-maxdepth" | "-mindepth" if (depth := self.take()) in list("0123456789"):
                self.depths[word] = int(depth)
                return lambda entry: True
            case "-a" | "-and" | "-depth":
                return lambda entry: True
            case "-prune" | "-print" | "-print0" | "-delete":
                self.prints |= word.startswith("-print")
                return lambda entry: self.act(word, entry)
            case "-exec":
                command = list(takewhile(lambda word: word not in (";", "+"), self.words))
                del self.words[: len(command) + 1]
                return lambda entry: self.execute(command, entry)
        raise NotUnderstood

    def act(self, action: str, entry: Entry) -> bool:
        if action == "-prune":
            entry.pruned = True
        elif action == "-delete":
            self.call.takes_away("delete", entry.shown, recursive=False)
        else:
            self.printed.append(entry.shown)
        return True

    def execute(self, command: list[str], entry: Entry) -> bool:
        """Whether the command succeeds is unknown, so nothing that depends on it is taken to happen."""
        self.call.run([word.replace("{}", entry.shown) for word in command])
        return False


def named(test: str, pattern: str) -> Test:
    if test == "-iname":
        return lambda entry: fits(Path(entry.shown).name.lower(), pattern.lower())
    return lambda entry: fits(Path(entry.shown).name if test == "-name" else entry.shown, pattern)
