"""Follows a script as the shell would, keeping track of the folder, the variables and what flows through pipes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from claims.shell.call import Call
from claims.shell.commands import run_command
from claims.shell.effects import UNKNOWN, Earlier, Effects, Output, unknown
from claims.shell.state import State, numbered
from claims.shell.syntax import tree
from claims.shell.syntax.parser import DECLARATIONS, lines_of
from claims.shell.view import View
from claims.shell.words import BETWEEN_ITEMS, Words

WRITING_REDIRECTS = {">", ">>", "&>", "&>>", ">&", ">>&", "<>"}
# Words before a command that leave it to this same shell. All but the first two are zsh's.
MODIFIERS = ("builtin", "command", "noglob", "nocorrect", "-")
# A loop that tests its items may well skip the claimed one.
TESTS_ITS_ITEMS = re.compile(r"\b(?:if|case|continue|break|test|grep|rg)\b|\[ ")
ONLY_IF_THERE = re.compile(r"""(?:if )?(?:\[\[?|test) -[ef] [^\s;]+(?: \]\]?)?(?: \|\| continue)?""")


@dataclass
class Shell(State):
    view: View
    effects: Effects
    earlier: Earlier
    functions: dict[str, tree.Node] = field(default_factory=dict)

    def run_to_exit(self, text: str, stdin: Output = unknown) -> Output:
        self.variables.setdefault("HOME", str(self.view.disk.home() or UNKNOWN))
        self.variables["PWD"] = str(self.cwd or UNKNOWN)
        output = self.run_text(text, stdin)
        self.has_exited = False
        for trap in list(self.traps):
            self.run_text(trap, unknown)
        return output

    def run_text(self, text: str, stdin: Output) -> Output:
        return joined([self.run(line, stdin) for line in lines_of(text, self.view.spend)])

    def run(self, node: tree.Node, stdin: Output) -> Output:
        self.view.spend()
        self.succeeded = None
        match node:
            case _ if self.has_exited:
                pass
            case tree.Simple():
                expanding = replace(self.words(), globs="noglob" not in map(tree.spelling, node.words[:2]))
                words = [field for word in node.words for field in expanding.fields(word)]
                return self.redirected(node.redirects, stdin, partial(self.command, words, node.assignments))
            case tree.Redirected():
                return self.redirected(node.redirects, stdin, partial(self.run, node.body))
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
                if (known := self.result(node.condition, stdin)) is not None:
                    return self.run(node.then if known else node.otherwise, stdin)
                self.either([node.then, node.otherwise], stdin)
            case tree.Case():
                self.words().value([part for word in node.words for part in word])
                self.either(node.arms, stdin)
            case tree.Loop():
                self.loop(node, stdin)
            case tree.Function():
                self.functions[node.name] = node.body
        return unknown

    def redirected(self, redirects: list[tree.Redirect], stdin: Output, run: Callable[[Output], Output]) -> Output:
        """Note the files that the redirections write, and `run` the command with the input that they give it."""
        call, words, saved_in = self.call([], stdin), self.words(), None
        for each in redirects:
            if each.operator.startswith("<<"):
                stdin = (words.value(each.target) + "\n" * (each.operator == "<<<")).__str__
                continue
            files = words.fields(each.target)
            if each.operator not in WRITING_REDIRECTS:
                stdin = call.contents(files[0]) if files else unknown
            elif files and not (each.operator == ">&" and files[0].rstrip("-0123456789") == ""):
                call.writes(files)  # Given several, bash writes none and zsh all.
                if each.operator == ">" and each.descriptor in ("", "1"):
                    saved_in = files[0]
        output = run(stdin)
        if saved_in:
            call.saves(saved_in, output)
        return output

    def chain(self, node: tree.Chain, stdin: Output) -> None:
        known = self.result(node.first, stdin)
        for operator, part in node.rest:
            if self.has_exited or known is (operator == "||"):
                continue
            if known is not None:
                known = self.result(part, stdin)
            elif operator == "&&":
                self.run(part, stdin)
                self.has_exited = False
            else:
                self.either([part], stdin)
        self.succeeded = known

    def result(self, node: tree.Node, stdin: Output) -> bool | None:
        """Run it, and say whether it succeeds. None if only really running it would tell."""
        self.run(node, stdin)
        tested = outcome(node, self.call([]))
        return self.succeeded if tested is None and isinstance(node, tree.Simple) else tested

    def either(self, branches: list[tree.Node], stdin: Output) -> None:
        """Each starts from the same state, since at most one of them runs."""
        shells = [self.subshell() for _ in branches]
        for shell, branch in zip(shells, branches, strict=True):
            shell.run(branch, stdin)
        with self.may_not_run():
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
        with self.may_not_run():
            for item in [UNKNOWN] if TESTS_ITS_ITEMS.search(ONLY_IF_THERE.sub("", node.body_text)) else items:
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
        while words[0] in MODIFIERS and words[1:] and not words[1].startswith("-"):
            self.view.spend()
            words = words[1:]
        if words[0] == "eval":
            return self.run_text(" ".join(words[1:]), stdin)
        if self.builtin(words[0], self.call(words[1:], stdin)):
            return unknown
        return run_command(replace(self.call(words, stdin), variables=variables))

    def enter(self, name: str, arguments: list[str], stdin: Output) -> Output:
        """A function is not followed into itself."""
        body, outer = self.functions.pop(name), self.arguments()
        self.set_arguments(numbered(arguments))
        output = self.run(body, stdin)
        self.set_arguments(outer)
        self.succeeded, self.has_exited = None, False  # It may have returned before its end.
        self.functions[name] = body
        return output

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


def variable_read_by(condition: tree.Node) -> str:
    """The name in `while read name`, which then takes each line of the input."""
    match list(map(tree.spelling, condition.words)) if isinstance(condition, tree.Simple) else []:
        case ["read", *options, str(name)] if set(options) <= {"-r", "-d", "-rd", "", UNKNOWN}:
            return name
    return ""


def run_script(call: Call, text: str, arguments: list[str]) -> Output:
    shell = Shell(call.view, call.effects, call.earlier, cwd=call.cwd, variables=dict(call.variables))
    shell.set_arguments(numbered(arguments))
    return shell.run_to_exit(text, call.stdin)


def outcome(condition: tree.Node, call: Call) -> bool | None:
    """Of a test for a file, as in `[ -f x ] || echo default > x`. None if only running it would tell."""
    if isinstance(condition, tree.Negated):
        inner = outcome(condition.body, call)
        return None if inner is None else not inner
    words = list(map(tree.spelling, condition.words)) if isinstance(condition, tree.Simple) else []
    match [word for word in words if word not in ("]", "!")]:
        case ["test" | "[", "-e" | "-f" | "-d" | "-s", str(name)]:
            path = call.path(name)
            if path and path not in call.earlier.written and not set(name) & set("*?[~"):
                exists = call.view.disk.exists(path)
                # An earlier program may have made it.
                return exists ^ ("!" in words) if exists or call.effects.only_reads else None
    return None
