"""Works out PowerShell's expressions and a command's arguments, as far as they can be known without running them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN
from claims.shell.powershell import dotnet
from claims.shell.powershell.parameters import Argument
from claims.shell.powershell.syntax import Node
from claims.shell.powershell.values import Stream, Value, boolean, member, negated, operated, text_of, truth, unescaped
from claims.shell.state import State
from claims.shell.words import BETWEEN_ITEMS, MAX_VALUE

BARE = ("generic_token", "command_name", "command_parameter", "simple_name", "path_command_name_token")
JOINED = ("expandable_bareword", "concatenated_command_argument", "path_command_name")
LISTS = ("array_literal_expression", "bareword_argument_list")
BINARY = re.compile(r"(?:logical|comparison|additive|format)(?:_argument)?_expression")
PARAMETER = re.compile(r"-[a-z][\w-]*")
HERE_STRING = re.compile(r"\A@.[^\n]*\n|\r?\n?.@\Z")
DOUBLED_QUOTE = re.compile("(['\u2018\u2019]){2}")
CONSTANTS = {"$true": "True", "$false": "False", "$null": ""}
# They are kept under the names that bash has for them.
SHARED = {"pwd": "PWD", "home": "HOME", "env:userprofile": "HOME", "psitem": "$_"}


@dataclass
class Expressions(State, ABC):
    started: Call  # What started this PowerShell.
    # A value is text, so a script block or a hash table goes by its own.
    blocks: dict[str, Node] = field(default_factory=dict)
    tables: dict[str, dict[str, Value]] = field(default_factory=dict)

    @abstractmethod
    def run(self, node: Node, piped: Stream | None = None) -> Stream: ...

    @abstractmethod
    def named(self, name: str, arguments: list[Argument], piped: Stream | None) -> Stream: ...

    def call(self) -> Call:
        return replace(self.started, cwd=self.cwd, variables=self.variables)

    def get(self, name: str) -> Value:
        text = CONSTANTS.get(name, self.variables.get(name, UNKNOWN))
        return text.split(BETWEEN_ITEMS) if text else []

    def set(self, name: str, value: Value) -> None:
        text = BETWEEN_ITEMS.join(value)
        self.variables[name] = text if len(text) <= MAX_VALUE else UNKNOWN

    def value(self, node: Node) -> Value:
        return self.run(node)()

    def expression(self, node: Node) -> Value | None:
        """None if the node is none."""
        match node.kind, node.parts:
            case "variable" | "braced_variable", _:
                return self.get(variable_name(node))
            case "verbatim_string_characters", _:
                return [DOUBLED_QUOTE.sub(r"\1", node.text[1:-1])]
            case "verbatim_here_string_characters", _:
                return [HERE_STRING.sub("", node.text)]
            case "expandable_string_literal", _:
                return [self.interpolated(node).strip()[1:-1]]
            case "expandable_here_string_literal", _:
                return [HERE_STRING.sub("", self.interpolated(node).strip())]
            case "script_block_expression", _:
                self.blocks[node.text] = node
                return [node.text]
            case "hash_literal_expression", _:
                entries = (entry.parts for entry in node.all("hash_entry") if entry.parts)
                self.tables[node.text] = {text_of(self.value(it[0])): self.value(it[-1]) for it in entries}
                return [node.text]
            case "cast_expression", [kind, inner]:
                return [] if (value := self.value(inner)) and kind.spelling == "[void]" else value
            case "expression_with_unary_operator", [inner] if node.signs in (["-not"], ["!"]):
                return boolean(negated(truth(self.value(inner))))
            case "element_access", [items, index] if re.fullmatch(r"-?[0-9]{1,6}", index.text):
                value = self.value(items)
                return [UNKNOWN] if UNKNOWN in value else value[int(index.text) :][:1]
            case "member_access", [_, name] if "::" in node.signs:
                return [UNKNOWN + name.text]
            case "member_access", [owner, name]:
                return [part for item in self.value(owner) for part in self.member(item, name.spelling)]
            case "invocation_expression", [owner, name, given]:
                return self.invoked(owner, name.spelling, self.listed(given))
            case "invocation_foreach_expression", [owner, action]:
                block = self.listed(action)[:1] if action.kind == "argument_list" else self.value(action)
                return self.named("foreach-object", [Argument(block)], self.value(owner).copy)()
            case kind, [left, *operator, right] if BINARY.fullmatch(kind):
                sign = operator[0].spelling if operator else "".join(node.signs)
                if sign == "+" and left.kind == "array_expression":
                    return self.value(left) + self.value(right)
                return operated(self.value(left), sign, self.value(right))
            case kind, parts if kind in LISTS:
                return [item for part in parts for item in self.value(part)]
            case kind, parts if kind in JOINED:
                return ["".join(text_of(self.value(part)) for part in parts)]
            case kind, _ if kind in BARE or kind.endswith(("integer_literal", "real_literal")):
                return [unescaped(node.text)]
        return None

    def interpolated(self, node: Node) -> str:
        """With its quotes."""
        pieces, at = [], node.start
        for part in node.parts:
            pieces += [node.script[at : part.start], text_of(self.value(part))]
            at = part.end
        pieces.append(node.script[at : node.end])
        if node.kind == "expandable_string_literal":
            pieces[::2] = [re.sub(r'(?<=.)""(?=.)', '"', text, flags=re.DOTALL) for text in pieces[::2]]
        pieces[::2] = map(unescaped, pieces[::2])
        return "".join(pieces) if sum(map(len, pieces)) <= MAX_VALUE else f'"{UNKNOWN}"'

    def member(self, item: str, name: str) -> Value:
        self.started.view.spend()
        if (table := self.tables.get(item)) is None:
            return [member(self.started, item, name)]
        return list(table) if name == "keys" else {key.lower(): table[key] for key in table}.get(name, [UNKNOWN])

    def listed(self, node: Node) -> list[str]:
        """A method's arguments."""
        parts = node.parts[0].parts if node.parts and node.parts[0].kind == "argument_expression_list" else node.parts
        return [text_of(self.value(part)) for part in parts]

    def invoked(self, owner: Node, method: str, arguments: list[str]) -> Value:
        if owner.kind == "type_literal":
            return dotnet.static(self.started, owner.spelling, method, arguments)
        return [part for item in self.value(owner) for part in dotnet.of_item(self.started, item, method, arguments)]

    def arguments_in(self, nodes: list[Node]) -> Iterator[Argument]:
        waiting = iter(nodes)
        for node in waiting:
            if node.kind == "command_parameter" and PARAMETER.fullmatch(node.spelling):
                has_colon = node.script.startswith(":", node.end)
                value = self.value(attached) if has_colon and (attached := next(waiting, None)) else []
                yield Argument(value, node.spelling[1:], node.text + ":" * has_colon)
            elif node.kind == "variable" and node.text.startswith("@"):
                value = self.value(node)
                table = self.tables.get(text_of(value))
                named = [Argument(each, name.lower(), f"-{name}:") for name, each in (table or {}).items()]
                yield from named if table is not None else (Argument([item]) for item in value)
            elif node.kind == "argument_list":
                yield Argument(self.listed(node))
            elif node.kind == "stop_parsing":
                yield from (Argument([word.strip('"')]) for word in node.text.split()[1:])
            elif node.kind == "expression_with_unary_operator":  # As in `git log -3`.
                yield Argument([node.text])
            else:
                yield Argument(self.value(node), is_bare=node.kind in (*BARE, *JOINED))


def variable_name(node: Node) -> str:
    """The key in `variables`. Those of the environment have no `$`, so that the programs that it runs see them."""
    name = re.sub("^(?:script|global|local|using):", "", node.spelling[1:].strip("{}"))
    return SHARED.get(name) or (name[4:].upper() if name.startswith("env:") else f"${name}")
