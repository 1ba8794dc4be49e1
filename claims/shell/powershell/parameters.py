"""Binds a command's arguments to its parameters, by name, by the start of a name or by position."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.powershell.values import Stream, Value, is_like, slashed, text_of, truth
from claims.shell.view import MAX_WORD
from claims.shell.words import Words

# Every cmdlet has these.
COMMON_VALUED = (
    "erroraction ea errorvariable ev warningaction wa informationaction outvariable ov outbuffer progressaction"
)
COMMON_SWITCHES = "whatif confirm verbose debug"
OTHER_NAMES = {"lp": "literalpath", "pspath": "literalpath", "filepath": "path", "wi": "whatif", "args": "argumentlist"}


class Argument(NamedTuple):
    value: Value
    name: str = ""  # Of a parameter, without its dash. The `value` is then what follows its colon.
    written: str = ""  # The parameter, as a program would get it.
    is_bare: bool = False


@dataclass
class Given:
    """A cmdlet's arguments, by their full names in lower case."""

    named: dict[str, Value] = field(default_factory=dict)
    rest: Value = field(default_factory=list)
    piped: Stream | None = None
    fits: bool = True  # If not, PowerShell would refuse them.

    def __getitem__(self, name: str) -> Value:
        return self.named.get(name, [])

    def has(self, name: str) -> bool:
        return bool(truth(self[name]))

    def path(self, name: str) -> str:
        return slashed(text_of(self[name]))

    def input(self) -> Value:
        return self["inputobject"] or (self.piped() if self.piped else [])

    def paths(self, call: Call) -> Value:
        """Those that it names, with their wildcards expanded."""
        return [*map(slashed, self["literalpath"]), *(path for word in self["path"] for path in matches(call, word))]

    def items(self, call: Call) -> Value:
        """Those that it names, or else is handed."""
        return self.paths(call) or list(map(slashed, self.input()))

    @property
    def is_choosy(self) -> bool:
        return bool(self["filter"] or self["include"] or self["exclude"])

    def wants(self, path: str) -> bool:
        """A pattern that is not known may leave out anything."""

        def fits(kind: str) -> bool:
            return any(is_like(path.rpartition("/")[2], pattern) for pattern in self[kind])

        spared = fits("exclude") or truth(self["exclude"]) is None
        return not spared and all(fits(kind) for kind in ("filter", "include") if self[kind])


@dataclass(frozen=True)
class Signature:
    positional: str = ""
    valued: str = ""
    switches: str = ""

    def bind(self, arguments: list[Argument], piped: Stream | None) -> Given:
        given, loose, waiting = Given(piped=piped), [], iter(arguments)
        valued = f"{self.positional} {self.valued} {COMMON_VALUED}".split()
        known = [*valued, *self.switches.split(), *COMMON_SWITCHES.split()]
        known += [other for other, name in OTHER_NAMES.items() if name in known]
        for argument in waiting:
            if not argument.name:
                loose.append(argument.value)
                continue
            names = [name for name in known if name.startswith(argument.name)]
            name = argument.name if argument.name in names or not names else names[0]
            name = OTHER_NAMES.get(name, name)
            given.fits &= argument.name in names or len(names) == 1
            if argument.written.endswith(":"):
                given.named[name] = argument.value
            else:
                given.named[name] = next(waiting, Argument([])).value if name in valued else ["True"]
        taken = {*given.named, *(["path"] if "literalpath" in given.named else [])}
        free = [name for name in self.positional.split() if name not in taken]
        given.named.update(zip(free, loose, strict=False))
        given.rest = [item for value in loose[len(free) :] for item in value]
        return given


def matches(call: Call, word: str) -> Value:
    """The paths that fit a word's wildcards, in any letter case, or else the word."""
    words = Words(call.view, call.cwd, call.variables, lambda _: UNKNOWN)
    plain = words.at_home(slashed(word))
    pattern = "/".join(map(in_any_case, plain.split("/"))) if len(plain) <= MAX_WORD else plain
    found = words.globbed(pattern)
    return found if found != [pattern] else [plain]


def in_any_case(name: str) -> str:
    if "[" in name or not {"*", "?"} & set(name):
        return name
    return re.sub("[A-Za-z]", lambda letter: f"[{letter[0]}{letter[0].swapcase()}]", name)
