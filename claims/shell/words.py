"""The shell's expansions: quotes, variables, braces, `~`, splitting and globs.

Between the steps a word is kept unquoted, with a backslash before each character that is only text.
"""

import glob
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node

from claims.shell.effects import UNKNOWN
from claims.shell.syntax import Script
from claims.shell.view import View

VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?:(:-|%|#)([\w./-]*))?\}")
BRACES = re.compile(r"\\.|\{((?:\\.|[^\\{},])*+(?:,(?:\\.|[^\\{},])*+)++)\}", re.DOTALL)
FIELD = re.compile(r"(?:\\.|[^\\\s])++", re.DOTALL)
ALTERNATIVE = re.compile(r"((?:\\.|[^\\,])*+),", re.DOTALL)
ESCAPED = re.compile(r"\\(.)", re.DOTALL)
MAX_VALUE = 1 << 20  # A variable that doubles itself in a loop must not fill the memory.


@dataclass
class Words:
    script: Script
    view: View
    cwd: Path | None
    variables: Mapping[str, str]
    output_of: Callable[[Node], str]

    def fields(self, node: Node) -> list[str]:
        """The arguments that one word becomes."""
        marked = self.marked(node)
        if not marked:
            return [""] if node.type in ("string", "raw_string") else []
        return [
            match
            for choice in choices(marked, self.view)
            for field in FIELD.findall(choice)
            for match in self.globbed(self.at_home(field))
        ]

    def value(self, node: Node) -> str:
        """One word where the shell neither splits nor globs, as in an assignment."""
        return ESCAPED.sub(r"\1", self.at_home(self.marked(node)))

    def marked(self, node: Node) -> str:
        text = self.script.text(node)
        match node.type:
            case "word" | "number":
                return text.replace("\\\n", "")
            case "raw_string":
                return literal(text[1:-1])
            case "string":
                return literal(self.interpolated(node, node.start_byte + 1, node.end_byte - 1))
            case "concatenation" | "command_name":
                return "".join(self.marked(child) for child in node.children)
        return re.sub(r"[\\{},~]", r"\\\g<0>", self.substituted(node))

    def interpolated(self, node: Node, start: int, end: int) -> str:
        """The inside of double quotes, or the body of a here-document."""
        parts = []
        for child in node.named_children:
            if child.type not in ("string_content", "heredoc_content"):
                parts += [unescaped(self.script.between(start, child.start_byte)), self.substituted(child)]
                start = child.end_byte
        return "".join(parts) + unescaped(self.script.between(start, end))

    def substituted(self, node: Node) -> str:
        self.view.spend()
        if node.type == "command_substitution":
            return self.output_of(node).rstrip("\n")
        if node.type == "process_substitution":
            self.output_of(node)
        found = VARIABLE.fullmatch(self.script.text(node))
        if not found:
            return UNKNOWN
        value = self.variables.get(found[1] or found[2], UNKNOWN)
        if len(value) > MAX_VALUE:
            return UNKNOWN
        match found[3]:
            case ":-":
                return value or found[4]
            case "%":
                return value.removesuffix(found[4])
            case "#":
                return value.removeprefix(found[4])
        return value

    def at_home(self, marked: str) -> str:
        if not marked.startswith("~"):
            return marked
        user, slash, rest = marked[1:].partition("/")
        return (UNKNOWN if user else literal(self.variables.get("HOME", UNKNOWN))) + slash + rest

    def globbed(self, marked: str) -> list[str]:
        plain = ESCAPED.sub(r"\1", marked)
        if UNKNOWN in marked or not is_pattern(marked):
            return [plain]
        start = Path("/") if plain.startswith("/") else self.cwd
        if start is None:
            return [UNKNOWN]
        matches = [""]
        for part in marked.split("/"):
            if is_pattern(part):
                pattern = ESCAPED.sub(lambda found: glob.escape(found[1]), part).replace("[^", "[!")
                matches = [f"{to}{name}/" for to in matches for name in self.view.names_matching(start / to, pattern)]
            else:
                matches = [to + ESCAPED.sub(r"\1", part) + "/" for to in matches]
        return [match[:-1] for match in matches if self.view.disk.exists(start / match)] or [plain]


def choices(marked: str, view: View) -> Iterator[str]:
    """`a.{js,ts}` as `a.js` and `a.ts`."""
    view.spend()
    braces = next((found for found in BRACES.finditer(marked) if found[1]), None) if "{" in marked else None
    if not braces:
        yield marked
        return
    for alternative in ALTERNATIVE.findall(braces[1] + ","):
        yield from choices(marked[: braces.start()] + alternative + marked[braces.end() :], view)


def literal(text: str) -> str:
    return re.sub(r"[\\*?\[\]{},~\s]", r"\\\g<0>", text)


def unescaped(text: str) -> str:
    return re.sub(r'\\(?:\n|([$`"\\]))', r"\1", text)


def is_pattern(marked: str) -> bool:
    return bool(re.search(r"[*?\[]", ESCAPED.sub("", marked)))
