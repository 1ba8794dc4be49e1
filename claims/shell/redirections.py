"""A command's redirections: the files that they write, and the input that they give it."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from claims.shell.call import Call, Output, unknown
from claims.shell.effects import UNKNOWN
from claims.shell.words import Words

WRITING = {">", ">>", ">|", "&>", "&>>", ">&"}


def redirect(redirects: Sequence[Node], call: Call, words: Words) -> tuple[Output, list[Node]]:
    """Note what is written. Returns the input, and the arguments that the grammar put in a redirection."""
    stdin = call.stdin
    trailing: list[Node] = []
    for node in redirects:
        if node.type == "heredoc_redirect":
            _, more = redirect(node.children_by_field_name("redirect"), call, words)
            stdin = heredoc(node, words)
            trailing += [*node.children_by_field_name("argument"), *more]
        elif node.type == "herestring_redirect":
            stdin = (words.value(node.named_children[-1]) + "\n").__str__
        elif targets := node.children_by_field_name("destination"):
            operator = next(child.type for child in node.children if not child.is_named)
            files = words.fields(targets[0])
            if operator not in WRITING:
                stdin = contents(call, files)
            elif len(files) == 1 and not (operator == ">&" and targets[0].type == "number"):
                call.writes(files)
            trailing += targets[1:]
    return stdin, trailing


def contents(call: Call, files: list[str]) -> Output:
    path = call.path(files[0]) if files else None
    if path is None or any(change.path == path for change in call.effects.changes):
        return unknown
    return lambda: call.view.disk.text(path) or UNKNOWN


def heredoc(node: Node, words: Words) -> Output:
    parts = {child.type: child for child in node.children}
    body = parts.get("heredoc_body")
    if body is None:
        return unknown
    quoted = re.search(r"""['"\\]""", words.script.text(parts["heredoc_start"]))
    text = words.script.text(body) if quoted else words.interpolated(body, body.start_byte, body.end_byte)
    return lambda: re.sub(r"(?m)^\t+", "", text) if "<<-" in parts else text
