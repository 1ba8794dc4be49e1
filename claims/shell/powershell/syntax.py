"""PowerShell's grammar, which is tree-sitter-pwsh's. Only this module knows the library."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from claims.shell.view import STEPS_PER_CHECK, TooMuch

if TYPE_CHECKING:
    import tree_sitter

# The parser cannot be interrupted. It is given the text in pieces of this size, while there is time.
PIECE = 1024
MAX_LENGTH = 1 << 20  # Even to prepare a longer text for it takes more time than there is.
TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2013\u2014\u2015", "-")
    | dict.fromkeys("\u00a0\ufeff", " ")
)
# The grammar stumbles over some things that PowerShell takes. So it parses a copy, in which these are put right, and
# text is always taken from the original. First come stand-ins of the same length.
STAND_INS = {
    r"[^\x01-\x7f]+": "x",  # In ASCII, the parser's offsets are those of the text.
    r"[@^]\{\w{1,20}\}": "x",  # `stash@{0}`
    r"(?<=\w)` ": "+",  # A space in a bare word
    r"(?<=\s)1(?=>)": "2",
    r"(?<=\s)&(?=[ \t]*+[\r\n;])": ";",
}
# Then a filler is put in after each of these places.
FILLERS = {
    "x": r"""(?<=[ \t])(?=
        --(?![%$]) | -[ \t]*+[\r\n|;<&]  # `git checkout -- a`, `python -`
        | -[A-Za-z]{1,20}[=./\\] | -[A-Z]\d{1,9}, | -a?m["'] | \d{1,9},\d{1,9}[a-z]  # `-i.bak`, `-m"a b"`, `1,20p`
        | \$\([^()\n]{1,200}\)[\\/]  # `$(pwd)\a`
    )""",
    " ": r"""(?<=>)(?=[^\s>&]) | (?<=["')])(?=[1-6*]?>)""",  # `"a">b`
    "\n": r"""
        (?<=\})(?=[ ]{1,9}(?:default|\d{1,9}|'[^'\n]{0,99}'|"[^"\n]{0,99}")[ ]?\{)  # A `switch` on one line
        | \b[Pp]aram[ ]?\((?:[^()\n]|\([^()\n]{0,99}\)){0,300}+\)  # `param($a) rm $a`
    """,
}
GAP = re.compile("|".join(f"({place})" for place in FILLERS.values()), re.VERBOSE)
# Any other node with a single part stands for that part.
WHOLES = ("command", "command_elements", "redirection", "parameter_list", "script_parameter", "hash_literal_body")
BLANK = ("comment", "command_argument_sep", "empty_statement")


class NotParsed(Exception):
    """The script has an error, or the grammar has. What could be made out has been read."""


@dataclass(slots=True)
class Node:
    kind: str
    script: str = field(repr=False)
    start: int
    end: int
    parts: list["Node"] = field(default_factory=list)
    signs: list[str] = field(default_factory=list)  # Its keywords and punctuation.

    @property
    def text(self) -> str:
        return self.script[self.start : self.end].strip()

    @property
    def spelling(self) -> str:
        """Of a name or an operator, in which neither letter case nor the kind of dash counts."""
        return self.text.translate(TYPOGRAPHY).lower()

    def all(self, kind: str) -> Iterator["Node"]:
        """The outermost nodes of a kind."""
        if self.kind == kind:
            yield self
        else:
            for part in self.parts:
                yield from part.all(kind)


@dataclass
class Script:
    root: Node
    is_valid: bool


@cache
def language() -> "tree_sitter.Language":
    """Loaded late, since most servers never see PowerShell."""
    import tree_sitter
    import tree_sitter_pwsh

    return tree_sitter.Language(tree_sitter_pwsh.language())


def parse(text: str, spend: Callable[[int], None]) -> Script:
    if len(text) > MAX_LENGTH:
        raise TooMuch
    plain = text.translate(TYPOGRAPHY) + "\n"
    for pattern, character in STAND_INS.items():
        plain = re.sub(pattern, partial(_as_long, character), plain)
    fillers: list[int] = []

    def filler(found: re.Match[str]) -> str:
        spend(1)
        fillers.append(found.end() + len(fillers))
        return found[0] + list(FILLERS)[(found.lastindex or 1) - 1]

    def converted(node: "tree_sitter.Node") -> Node:
        spend(1)
        while node.child_count == node.named_child_count == 1 and node.type not in WHOLES:
            node = node.children[0]
        start, end = (at - bisect_left(fillers, at) for at in (node.start_byte, node.end_byte))
        made = Node(node.type, text, start, end)
        for child in node.children:
            if not child.is_named:
                made.signs.append(child.type)
            elif child.type not in BLANK:
                made.parts.append(converted(child))
        return made

    root = _tree(GAP.sub(filler, plain).encode(), spend).root_node
    return Script(converted(root), not root.has_error)


def _as_long(character: str, found: re.Match[str]) -> str:
    return character * len(found[0])


def _tree(source: bytes, spend: Callable[[int], None]) -> "tree_sitter.Tree":
    from tree_sitter import Parser

    def piece(at: int, _: object) -> bytes:
        try:
            spend(STEPS_PER_CHECK)
        except TooMuch:
            return b""
        return source[at : at + PIECE]

    tree = Parser(language()).parse(piece)
    spend(STEPS_PER_CHECK)  # If the text was cut short, this raises.
    return tree
