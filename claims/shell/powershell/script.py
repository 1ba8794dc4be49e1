"""Follows a script as PowerShell would, keeping track of the folder, the variables and what flows through pipes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN, Output
from claims.shell.powershell import dotnet, syntax, values
from claims.shell.powershell.cmdlets import CMDLETS
from claims.shell.powershell.expressions import Expressions, variable_name
from claims.shell.powershell.parameters import Argument, Given, Signature, matches
from claims.shell.powershell.syntax import Node
from claims.shell.powershell.values import Stream, Value, joined, lines_of, slashed, text_of, truth, unknown

# They hand on whatever their parts do.
SEQUENCES = re.compile(
    r"program|statement_(?:list|block)|script_block(?:_body)?|named_block(?:_list)?|else_clause"
    r"|(?:parenthesized|sub|array)_expression|redirected_file_name"
)
SKIPPED = ("param_block", "block_name", "type_literal", "function_name", "function_parameter_declaration")
# Aliases on Windows, and elsewhere programs. What the cmdlet would refuse, such as `rm -rf`, is meant for the program.
ALSO_PROGRAMS = ("rm", "rmdir", "cp", "mv", "tee", "mkdir", "ls", "cat", "sort", "curl", "wget")
# Unlike a program that is not known, one of these is no wrapper around the command in its words.
OTHER_CMDLET = re.compile(r"(?:get|set|new|add|remove|clear|read|write|out|test|import|export|convert\w*)-\w+")
# In any other argument of a program, such as a line of code, a backslash is no separator.
LIKE_A_PATH = re.compile(r"""(?:-[\w-]+=)?(?:[A-Za-z]:)?[^:"'|;<>\n]*""")
# A loop over more, such as the lines of a file, is followed for the first ones and for those that are claimed.
MAX_ROUNDS = 50


def run_script(call: Call, text: str) -> Output:
    shell = PowerShell(call, cwd=call.cwd, variables=dict(call.variables))
    shell.variables.setdefault("HOME", str(call.view.disk.home() or UNKNOWN))
    shell.variables["PWD"] = str(call.cwd or UNKNOWN)
    output = shell.run_text(text)
    return lambda: lines_of(output())


@dataclass
class PowerShell(Expressions):
    functions: dict[str, Node] = field(default_factory=dict)
    looping: tuple[str, ...] = ()  # The variables of the loops that it is in.

    def run_text(self, text: str) -> Stream:
        script = syntax.parse(text, self.started.view.spend)
        output = self.run(script.root)
        if not script.is_valid:
            raise syntax.NotParsed
        return output

    def run(self, node: Node, piped: Stream | None = None) -> Stream:
        self.started.view.spend()
        if self.has_exited or node.kind in SKIPPED:
            return list
        if (value := self.expression(node)) is not None:
            return value.copy
        match node.kind, node.parts:
            case "command", [*_]:
                return self.command(node, piped)
            case "pipeline_chain", parts:
                for part in parts:
                    is_redirection = part.kind.startswith("redirection")
                    piped = self.redirected(part, piped or list) if is_redirection else self.run(part, piped)
                return piped or list
            case "pipeline", [first, *rest]:
                self.chain(first, rest)
            case "assignment_expression", [target, operator, source]:
                self.assign(target, operator.text, self.value(source))
                return list
            case "if_statement", [condition, then, *others]:
                return self.branches(condition, then, others)
            case "foreach_statement", [*_, name, items, body]:
                return self.loop(variable_name(name), self.value(items), body)
            case "try_statement", [body, *clauses]:
                return self.attempt(body, clauses)
            case "function_statement", [name, *_]:
                self.functions[name.spelling] = node
                return list
            case "flow_control_statement", parts:
                output = joined(map(self.run, parts))
                self.has_exited = True
                return output
            case kind, parts if SEQUENCES.fullmatch(kind):
                return joined(map(self.run, parts))
            case kind, parts:
                if kind == "switch_statement":
                    self.forget_items()
                for part in parts:
                    with self.may_not_run():
                        self.run(part)
        return unknown

    # Statements

    def assign(self, target: Node, operator: str, value: Value) -> None:
        target = target.parts[-1] if target.kind == "cast_expression" else target
        if target.kind == "array_literal_expression" and len(target.parts) == len(value):
            for each, item in zip(target.parts, value, strict=True):
                self.assign(each, operator, [item])
        elif target.kind not in ("variable", "braced_variable"):
            for variable in target.all("variable"):
                self.set(variable_name(variable), unknown())
        elif operator == "+=":  # Far more often to an array than to a text.
            self.set(variable_name(target), self.value(target) + value)
        else:
            self.set(variable_name(target), value if operator == "=" else unknown())

    def chain(self, first: Node, rest: list[Node]) -> None:
        self.run(first)
        for operator, part in zip(rest[::2], rest[1::2], strict=False):
            if operator.text == "&&":
                self.run(part)
            else:
                with self.may_not_run():
                    self.run(part)

    def branches(self, condition: Node, then: Node, others: list[Node]) -> Stream:
        others = [clause for other in others for clause in (other.parts if other.kind == "elseif_clauses" else [other])]

        def otherwise() -> Stream:
            if others and others[0].kind == "elseif_clause":
                return self.branches(others[0].parts[0], others[0].parts[-1], others[1:])
            return joined(map(self.run, others))

        if (holds := truth(self.value(condition))) is not None:
            return self.run(then) if holds else otherwise()
        self.forget_items()
        with self.may_not_run():
            self.run(then)
        with self.may_not_run():
            otherwise()
        return unknown

    def attempt(self, body: Node, clauses: list[Node]) -> Stream:
        """Whatever ends the `try`, the rest may still run."""
        output = self.body(body)
        for clause in clauses:
            if clause.kind == "finally_clause":
                self.body(clause)
            else:
                with self.may_not_run():
                    self.run(clause)
        return output

    def forget_items(self) -> None:
        """A loop that tests its items in a way that is not understood may well skip the claimed one."""
        self.variables.update(dict.fromkeys(self.looping, UNKNOWN))

    def loop(self, name: str, items: Value, body: Node) -> Stream:
        return joined([self.body(body) for _ in self.rounds(name, items)])

    def rounds(self, name: str, items: Value) -> Iterator[str]:
        """Each item, while the variable holds it."""
        if len(items) > MAX_ROUNDS:
            claimed, here = self.started.view.claimed, self.cwd
            later = [item for item in items[MAX_ROUNDS:] if claimed.covers(item) or claimed.covers(f"{here}/{item}")]
            items = [*items[:MAX_ROUNDS], *later, UNKNOWN]
        outer, self.looping = self.get(name), (*self.looping, name)
        for item in items:
            self.set(name, [item])
            yield item
        self.looping = self.looping[:-1]
        self.set(name, outer)

    def body(self, node: Node) -> Stream:
        """What `return` or `continue` leaves."""
        output = joined(map(self.run, node.parts))
        self.has_exited = False
        return output

    # Commands

    def command(self, node: Node, piped: Stream | None) -> Stream:
        head, *rest = [part for part in node.parts if part.kind != "command_invocation_operator"] or [node.parts[0]]
        elements = [each for part in rest for each in (part.parts if part.kind == "command_elements" else [part])]
        arguments = list(self.arguments_in([each for each in elements if each.kind != "redirection"]))
        output = self.named(text_of(self.value(head)), arguments, piped)
        for each in elements:
            if each.kind == "redirection":
                output = self.redirected(each, output)
        return output

    def redirected(self, node: Node, output: Stream) -> Stream:
        call = self.call()
        for redirection in node.all("redirection"):
            operator, *target = redirection.parts
            words = [] if operator.text == "<" else [word for part in target for word in self.value(part)]
            for path in (path for word in words for path in matches(call, word)):
                call.writes([path])
                if operator.text in (">", "1>"):
                    call.saves(path, lambda: lines_of(output()))
        return output

    def named(self, name: str, arguments: list[Argument], piped: Stream | None) -> Stream:
        key = re.sub(r"^microsoft\.powershell\.\w+\\", "", name.lower())
        if name in self.blocks:
            return self.enter(self.blocks[name], arguments, piped)
        if key in self.functions:
            function = self.functions.pop(key)  # It is not followed into itself.
            output = self.enter(function, arguments, piped)
            self.functions[key] = function
            return output
        if key in ("cd..", "cd\\"):
            return self.named("cd", [Argument([key[2:]])], None)
        if key.endswith(".ps1") and (call := self.call()).path(slashed(name)) in call.earlier.written:
            return self.named("invoke-expression", [Argument([call.contents(slashed(name))()])], None)
        if cmdlet := CMDLETS.get(key):
            given = cmdlet.signature.bind(arguments, piped)
            if key not in ALSO_PROGRAMS or (given.fits and not given.rest and not has_long_options(arguments)):
                if given.has("whatif") or truth(self.get("$whatifpreference")):
                    return list
                if cmdlet.rule is None:
                    return self.follow(cmdlet.name, given)
                return cmdlet.rule(self.call(), given) or unknown
        elif OTHER_CMDLET.fullmatch(key):
            self.started.may_write_more()
            return unknown
        return self.program(self.call(), name, arguments, piped)

    def program(self, call: Call, name: str, arguments: list[Argument], piped: Stream | None) -> Stream:
        words = [slashed(name)]
        for argument in arguments:
            if argument.name:
                words.append(argument.written + text_of(argument.value))
                continue
            for word in argument.value:
                word = slashed(word) if LIKE_A_PATH.fullmatch(word) else word
                words += matches(call, word) if argument.is_bare and not word.startswith("-") else [word]
        output = replace(call, stdin=lambda: lines_of((piped or unknown)())).run(words)
        return lambda: output().splitlines()

    def enter(self, node: Node, arguments: list[Argument], piped: Stream | None) -> Stream:
        """A function or a script block."""
        heads = [part for each in node.parts for part in (each, *each.parts) if part.kind in SKIPPED]
        declared = [next(each.all("variable")) for head in heads for each in head.all("script_parameter")]
        given = Signature(" ".join(variable_name(each)[1:] for each in declared)).bind(arguments, None)
        for name in map(variable_name, declared):
            self.set(name, given[name[1:]] or unknown())
        self.set("$args", given.rest)
        self.set("$input", piped() if piped else [])
        return self.body(node)

    def follow(self, name: str, given: Given) -> Stream:
        """A cmdlet that changes the shell or runs code."""
        call = self.call()
        match name:
            case "set-location" | "push-location" | "pop-location":
                builtin = {"set": "cd", "push": "pushd", "pop": "popd"}[name.removesuffix("-location")]
                self.builtin(builtin, replace(call, words=given.items(call) or ["."] * (builtin == "pushd")))
                return list
            case "set-variable":
                self.set(f"${text_of(given['name']).lower()}", given["value"] or given.input())
                return list
            case "foreach-object":
                return self.for_each(given)
            case "where-object":
                return self.where(given).copy
            case "invoke-expression":
                text = "\n".join(given["command"] or given.input())
                if UNKNOWN not in text:
                    return self.run_text(text)
            case "invoke-command" if not (given["computername"] or given["session"]):
                return self.named(text_of(given["scriptblock"] or given["expression"]), [], None)
            case "new-object":
                return dotnet.static(self.started, given.path("typename").lower(), "new", given["argumentlist"]).copy
            case "start-process":
                call.writes(map(slashed, given["redirectstandardoutput"] + given["redirectstandarderror"]))
                line = re.findall(r'"[^"]*"|\S+', text_of(given["argumentlist"]))
                inside = call.inside(given.path("workingdirectory") or None)
                self.program(inside, given.path("path"), [Argument([word.strip('"') for word in line])], None)
        call.may_write_more()
        return unknown

    def for_each(self, given: Given) -> Stream:
        outputs = [self.named(block, [], None) for block in given["begin"]]
        for item in self.rounds("$_", given.input()):
            for action in given["process"] + given["parallel"] + given["membername"] + given.rest:
                if action in self.blocks:
                    outputs.append(self.body(self.blocks[action]))
                else:
                    dotnet.of_item(self.started, item, action.lower(), [])
                    outputs.append(self.member(item, action.lower()).copy)
        return joined([*outputs, *(self.named(block, [], None) for block in given["end"])])

    def where(self, given: Given) -> Value:
        """An item that may not pass is left out."""
        test = text_of(given["filterscript"] or given["property"])
        operator = next((f"-{name}" for name in given.named if name not in ("property", "value")), "")

        def passes(item: str) -> Value:
            if test in self.blocks:
                return self.body(self.blocks[test])()
            tested = self.member(item, test.lower())
            return values.operated(tested, operator, given["value"]) if operator else tested

        return [*(item for item in self.rounds("$_", given.input()) if truth(passes(item))), UNKNOWN]


def has_long_options(arguments: list[Argument]) -> bool:
    return any(argument.is_bare and text_of(argument.value).startswith("-") for argument in arguments)
