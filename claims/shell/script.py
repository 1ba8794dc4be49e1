"""Follows a script as the shell would, keeping track of the folder, the variables and what flows through pipes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tree_sitter import Node

from claims.shell.call import Call, Output, unknown
from claims.shell.commands import run_command
from claims.shell.conditions import outcome
from claims.shell.effects import UNKNOWN, Effects
from claims.shell.redirections import redirect
from claims.shell.syntax import Script
from claims.shell.view import View
from claims.shell.words import Words

# A loop that tests its items may well skip the claimed one.
CHOOSY = re.compile(r"\b(?:if|case|continue|break|test|grep|rg)\b|\[ ")
SEQUENCES = ("program", "compound_statement", "do_group", "negated_command", "variable_assignments")
OTHERWISE = ("elif_clause", "else_clause")
BRANCHES = ("if_statement", *OTHERWISE, "case_statement", "case_item", "c_style_for_statement")


@dataclass
class Shell:
    view: View
    effects: Effects
    cwd: Path | None
    variables: dict[str, str] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)
    pushed: tuple[Path | None, ...] = ()
    script: Script | None = None

    def run_script(self, text: str, stdin: Output = unknown) -> Output:
        self.script = Script(text, self.view)
        self.variables.setdefault("HOME", str(self.view.disk.home() or UNKNOWN))
        self.variables["PWD"] = str(self.cwd or UNKNOWN)
        return self.run(self.script.root, stdin)

    def run(self, node: Node, stdin: Output, redirects: Sequence[Node] = ()) -> Output:
        self.view.spend()
        parts = [child for child in node.named_children if child.type != "comment"]
        if node.type == "redirected_statement":
            body = node.child_by_field_name("body")
            own = [part for part in parts if part != body]
            return self.run(body, stdin, [*own, *redirects]) if body else self.command(node, stdin, redirects)
        if node.type == "command":
            return self.command(node, stdin, redirects)
        # The grammar hangs a redirection on a whole list or pipeline. The shell gives it to the last command.
        if node.type == "list":
            self.run(parts[0], stdin)
            operator = node.children[1].type
            skipped = outcome(self.text(parts[0]), self.call([])) is (operator == "||")
            return unknown if skipped else self.after(operator, parts[-1], redirects)
        if node.type == "pipeline":
            for part in parts:
                shell = self if holds_list(part) else self.subshell()
                stdin = shell.run(part, stdin, redirects if part == parts[-1] else ())
            return stdin
        stdin, _ = redirect(redirects, self.call([], stdin), self.words())
        return self.follow_heredocs(redirects, self.compound(node, parts, stdin))

    def compound(self, node: Node, parts: list[Node], stdin: Output) -> Output:
        match node.type:
            case kind if kind in SEQUENCES or kind == "declaration_command":
                return self.sequence(parts, stdin)
            case "subshell" | "command_substitution" | "process_substitution":
                return self.subshell().sequence(parts, stdin)
            case kind if kind in BRANCHES:
                known = outcome(self.text(parts[0]), self.call([])) if kind == "if_statement" else None
                with self.perhaps():
                    self.sequence([part for part in parts if known in (None, part.type not in OTHERWISE)], stdin)
            case "for_statement" | "while_statement":
                self.loop(node, stdin)
            case "variable_assignment":
                self.variables.update([self.assignment(node)])
            case "unset_command":
                self.variables.update(dict.fromkeys(map(self.text, parts), UNKNOWN))
            case "function_definition":
                self.functions.add(self.text(parts[0]))
            case "ERROR":
                self.effects.opaque = True
        return unknown

    def sequence(self, parts: list[Node], stdin: Output) -> Output:
        output: Output = unknown
        broken = next((part for part in parts if part.has_error), None)
        for part in parts:
            # The shell runs the lines before one that it cannot parse, and nothing of that line.
            if broken and "\n" not in self.source.between(part.end_byte, broken.start_byte):
                self.effects.opaque = True
                break
            in_background = part.next_sibling and part.next_sibling.type == "&"
            output = (self.subshell() if in_background else self).run(part, stdin)
        return output if len(parts) == 1 else unknown

    def after(self, operator: str, node: Node, redirects: Sequence[Node] = ()) -> Output:
        if operator == "&&":
            return self.run(node, unknown, redirects)
        with self.perhaps():
            self.run(node, unknown, redirects)
        return unknown

    def loop(self, node: Node, stdin: Output) -> None:
        body, variable = node.child_by_field_name("body"), node.child_by_field_name("variable")
        if variable:
            name = self.text(variable)
            items = [item for value in node.children_by_field_name("value") for item in self.words().fields(value)]
        else:
            condition = node.children_by_field_name("condition")[0]
            reading = re.fullmatch(r"(?:IFS= )?read (?:-r )?(?:-d '' )?(\w+)", self.text(condition))
            self.run(condition, unknown)
            name, items = (reading[1], stdin().splitlines()) if reading else ("", [UNKNOWN])
        if body:
            with self.perhaps():
                for item in [UNKNOWN] if CHOOSY.search(self.text(body)) else items:
                    self.variables[name] = item
                    self.run(body, unknown)

    def command(self, node: Node, stdin: Output, outer: Sequence[Node]) -> Output:
        redirects = [*(child for child in node.named_children if child.type.endswith("_redirect")), *outer]
        stdin, trailing = redirect(redirects, self.call([], stdin), self.words())
        nodes = [*node.children_by_field_name("name"), *node.children_by_field_name("argument"), *trailing]
        words = [word for each in nodes for word in self.words().fields(each)]
        prefix = dict(self.assignment(child) for child in node.children if child.type == "variable_assignment")
        if not words or self.builtin(words):
            return self.follow_heredocs(redirects, unknown)
        call = replace(self.call(words, stdin), variables=self.variables | prefix)
        return self.follow_heredocs(redirects, run_command(call))

    def builtin(self, words: list[str]) -> bool:
        """Carry out a command that changes the shell itself. False for any other."""
        name, call = words[0], self.call(words[1:])
        if name in ("builtin", "command") and words[1:]:
            return self.builtin(words[1:])
        if name in self.functions:
            self.effects.opaque = True
            self.move_to(None)
        elif name in ("cd", "pushd"):
            self.pushed += (self.cwd,) if name == "pushd" else ()
            target = next(iter(call.options().operands), self.variables["HOME"])
            self.move_to(call.path(self.variables.get("OLDPWD", UNKNOWN) if target == "-" else target))
        elif name == "popd":
            self.move_to(self.pushed[-1] if self.pushed else None)
            self.pushed = self.pushed[:-1]
        elif name in ("read", "mapfile"):
            self.variables.update(dict.fromkeys(words[1:], UNKNOWN))
        elif name == "eval":
            run_script(call, " ".join(words[1:]))
            if "cd " in " ".join(words):
                self.move_to(None)
        else:
            return False
        return True

    def follow_heredocs(self, redirects: Sequence[Node], output: Output) -> Output:
        """The grammar puts the rest of the line inside a here-document's redirection."""
        for node in redirects:
            operator, right = node.child_by_field_name("operator"), node.child_by_field_name("right")
            if operator and right:
                output = self.after(operator.type, right)
            elif pipeline := next((child for child in node.children if child.type == "pipeline"), None):
                output = self.run(pipeline, output)
        return output

    def assignment(self, node: Node) -> tuple[str, str]:
        name, value = self.text(node.children[0]), node.child_by_field_name("value")
        text = self.words().value(value) if value else ""
        return name, text if node.children[1].type == "=" else UNKNOWN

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
        return replace(self, variables=dict(self.variables), functions=set(self.functions))

    @property
    def source(self) -> Script:
        assert self.script
        return self.script

    def words(self) -> Words:
        return Words(self.source, self.view, self.cwd, self.variables, lambda node: self.run(node, unknown)())

    def text(self, node: Node) -> str:
        return self.source.text(node)

    def call(self, words: list[str], stdin: Output = unknown) -> Call:
        return Call(words, self.cwd, self.variables, stdin, self.view, self.effects, run_command, run_script)


def holds_list(node: Node) -> bool:
    """The grammar reads `cd x && a 2>&1 | b` as if the `cd` were inside the pipeline."""
    if node.type in ("redirected_statement", "pipeline"):
        return holds_list(node.children[0])
    return node.type == "list"


def run_script(call: Call, text: str) -> Output:
    return Shell(call.view, call.effects, call.cwd, dict(call.variables)).run_script(text, call.stdin)
