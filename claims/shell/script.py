"""Follows a script as the shell would, keeping track of the folder, the variables and what flows through pipes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from claims.shell.call import Call
from claims.shell.commands import run_command
from claims.shell.conditions import outcome
from claims.shell.effects import UNKNOWN, Earlier, Effects, Output, unknown
from claims.shell.redirections import redirected
from claims.shell.syntax import tree
from claims.shell.syntax.parser import DECLARATIONS, lines_of
from claims.shell.view import View
from claims.shell.words import BETWEEN_ITEMS, Words

# A loop that tests its items may well skip the claimed one.
CHOOSY = re.compile(r"\b(?:if|case|continue|break|test|grep|rg)\b|\[ ")


@dataclass
class Shell:
    view: View
    effects: Effects
    earlier: Earlier
    cwd: Path | None
    variables: dict[str, str] = field(default_factory=dict)
    functions: dict[str, tree.Node] = field(default_factory=dict)
    pushed: tuple[Path | None, ...] = ()
    traps: list[str] = field(default_factory=list)

    def run_to_exit(self, text: str, stdin: Output = unknown) -> Output:
        self.variables.setdefault("HOME", str(self.view.disk.home() or UNKNOWN))
        self.variables["PWD"] = str(self.cwd or UNKNOWN)
        output = self.run_text(text, stdin)
        for trap in list(self.traps):
            self.run_text(trap, unknown)
        return output

    def run_text(self, text: str, stdin: Output) -> Output:
        return joined([self.run(line, stdin) for line in lines_of(text, self.view.spend)])

    def run(self, node: tree.Node, stdin: Output) -> Output:
        self.view.spend()
        match node:
            case tree.Simple():
                words = [field for word in node.words for field in self.words().fields(word)]
                run = partial(self.command, words, node.assignments)
                return redirected(node.redirects, self.call([], stdin), self.words(), run)
            case tree.Redirected():
                return redirected(node.redirects, self.call([], stdin), self.words(), partial(self.run, node.body))
            case tree.Sequence():
                return joined([self.run(part, stdin) for part in node.parts])
            case tree.Pipeline():
                for part in node.parts:
                    stdin = self.subshell().run(part, stdin)
                return stdin
            case tree.Subshell():
                return self.subshell().run(node.body, stdin)
            case tree.Negated():
                return self.run(node.body, stdin)
            case tree.Chain():
                self.chain(node, stdin)
            case tree.If():
                self.run(node.condition, stdin)
                known = outcome(node.condition, self.call([]))
                self.either([node.then] * (known is not False) + [node.otherwise] * (known is not True), stdin)
            case tree.Case():
                self.words().value([part for word in node.words for part in word])
                self.either(node.arms, stdin)
            case tree.Loop():
                self.loop(node, stdin)
            case tree.Function():
                self.functions[node.name] = node.body
        return unknown

    def chain(self, node: tree.Chain, stdin: Output) -> None:
        self.run(node.first, stdin)
        known = outcome(node.first, self.call([]))
        for operator, part in node.rest:
            if known is (operator == "||"):
                continue
            if operator == "&&":
                self.run(part, stdin)
            else:
                self.either([part], stdin)
            known = None

    def either(self, branches: list[tree.Node], stdin: Output) -> None:
        """Each starts from the same state, since at most one of them runs."""
        shells = [self.subshell() for _ in branches]
        for shell, branch in zip(shells, branches, strict=True):
            shell.run(branch, stdin)
        with self.perhaps():
            cwd, variables = self.cwd, dict(self.variables)
            for shell in shells:
                self.cwd = self.cwd if shell.cwd == cwd else None
                self.variables |= {name: now for name, now in shell.variables.items() if variables.get(name) != now}
                self.functions |= shell.functions

    def loop(self, node: tree.Loop, stdin: Output) -> None:
        name, items = node.name, [item for word in node.items for item in self.words().fields(word)]
        if node.condition:
            self.run(node.condition, unknown)
            name = variable_read_by(node.condition)
            items = stdin().splitlines() if name else [UNKNOWN]
        with self.perhaps():
            for item in [UNKNOWN] if CHOOSY.search(node.body_text) else items:
                self.variables[name] = item
                self.run(node.body, unknown)

    def command(self, words: list[str], assignments: list[tree.Assignment], stdin: Output) -> Output:
        if not words or words[0] in DECLARATIONS:
            for each in assignments:
                self.variables.update([self.assigned(each)])
            return unknown
        variables = self.variables | dict(map(self.assigned, assignments))
        if words[0] in self.functions:
            return self.enter(words[0], words[1:], stdin)
        if self.builtin(words, stdin):
            return unknown
        return run_command(replace(self.call(words, stdin), variables=variables))

    def enter(self, name: str, arguments: list[str], stdin: Output) -> Output:
        """A function is not followed into itself."""
        body, outer = self.functions.pop(name), self.arguments()
        self.set_arguments(numbered(arguments))
        output = self.run(body, stdin)
        self.set_arguments(outer)
        self.functions[name] = body
        return output

    def builtin(self, words: list[str], stdin: Output) -> bool:
        """Carry out a command that changes the shell itself. False for any other."""
        call = self.call(words[1:])
        match words:
            case ["builtin" | "command", _, *_]:
                return self.builtin(words[1:], stdin)
            case ["cd" | "pushd" as name, *_]:
                self.pushed += (self.cwd,) if name == "pushd" else ()
                target = next(iter(call.options().operands), self.variables["HOME"])
                self.move_to(call.path(self.variables.get("OLDPWD", UNKNOWN) if target == "-" else target))
            case ["popd", *_]:
                self.move_to(self.pushed[-1] if self.pushed else None)
                self.pushed = self.pushed[:-1]
            case ["read" | "mapfile" | "readarray" | "unset", *names]:
                self.variables = {name: value for name, value in self.variables.items() if name not in names}
                self.variables.setdefault("HOME", UNKNOWN)
            case ["set", "--", *arguments]:
                self.set_arguments(numbered(arguments))
            case ["shift", *count]:
                items = self.variables.get("@", UNKNOWN).split(BETWEEN_ITEMS)
                self.set_arguments({} if count or UNKNOWN in items else numbered(items[1:]))
            case ["eval", *script]:
                self.run_text(" ".join(script), stdin)
            case ["trap", script, _, *_]:
                self.traps.append(script)
            case _:
                return False
        return True

    def assigned(self, node: tree.Assignment) -> tuple[str, str]:
        words = self.words()
        if node.is_array:
            value = BETWEEN_ITEMS.join(item for word in node.values for item in words.fields(word))
        else:
            value = words.value(node.values[0])
        if node.appends and (before := self.variables.get(node.name, UNKNOWN)):
            value = before + BETWEEN_ITEMS * node.is_array + value
        name, is_one_item, _ = node.name.partition("[")
        return name, UNKNOWN if is_one_item else value

    def substitute(self, part: tree.Substitution) -> str:
        output = self.subshell().run(part.body, unknown)
        if not part.is_file:
            return output()
        pipe = Path(f"/dev/pipe{len(self.earlier.written)}")
        self.earlier.written[pipe] = output
        return str(pipe)

    def arguments(self) -> dict[str, str]:
        return {name: value for name, value in self.variables.items() if name.isdecimal() or name == "@"}

    def set_arguments(self, arguments: dict[str, str]) -> None:
        for name in self.arguments():
            del self.variables[name]
        self.variables |= arguments

    def move_to(self, folder: Path | None) -> None:
        self.variables.update(OLDPWD=str(self.cwd or UNKNOWN), PWD=str(folder or UNKNOWN))
        self.cwd = folder

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """What a branch changes about the shell is unknown after it, since it may not have run."""
        cwd, variables = self.cwd, dict(self.variables)
        yield
        self.cwd = cwd if self.cwd == cwd else None
        self.variables = {name: was if variables.get(name) == was else UNKNOWN for name, was in self.variables.items()}

    def subshell(self) -> "Shell":
        return replace(self, variables=dict(self.variables), functions=dict(self.functions))

    def words(self) -> Words:
        return Words(self.view, self.cwd, self.variables, self.substitute)

    def call(self, words: list[str], stdin: Output = unknown) -> Call:
        return Call(
            words, self.cwd, self.variables, stdin, self.view, self.effects, self.earlier, run_command, run_script
        )


def joined(outputs: list[Output]) -> Output:
    return outputs[0] if len(outputs) == 1 else lambda: "".join(output() for output in outputs)


def numbered(arguments: list[str]) -> dict[str, str]:
    return {"@": BETWEEN_ITEMS.join(arguments)} | {str(at): value for at, value in enumerate(arguments, start=1)}


def variable_read_by(condition: tree.Node) -> str:
    """The name in `while read name`, which then takes each line of the input."""
    match list(map(tree.spelling, condition.words)) if isinstance(condition, tree.Simple) else []:
        case ["read", *options, str(name)] if set(options) <= {"-r", "-d", "-rd", "", UNKNOWN}:
            return name
    return ""


def run_script(call: Call, text: str, arguments: list[str]) -> Output:
    shell = Shell(call.view, call.effects, call.earlier, call.cwd, dict(call.variables))
    shell.set_arguments(numbered(arguments))
    return shell.run_to_exit(text, call.stdin)
