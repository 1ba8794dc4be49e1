"""tree-sitter-bash, kept within the input that it is safe on."""

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Point

from claims.shell.view import TooMuch, View

BASH = Language(tree_sitter_bash.language())
MAX_BYTES = 1 << 20  # More than a model writes in one call.
# A pipeline with an error at its end costs quadratic time and memory, in a step that cannot be interrupted.
MAX_PIPES = 1000
CHUNK_BYTES = 1024  # The parser looks at the clock each time that it asks for more text.

# The scanner is C, and can crash the process on a high code point after `{`. To the shell's grammar every
# byte above ASCII is a letter, so the parser sees a letter there, and words are cut from the original by offset.
AS_LETTERS = bytes(range(128)) + b"x" * 128


class Script:
    def __init__(self, text: str, view: View) -> None:
        self.source = text.encode(errors="replace")
        if len(self.source) > MAX_BYTES or text.count("|") > MAX_PIPES:
            raise TooMuch
        plain = self.source.translate(AS_LETTERS).replace(b"\0", b"x")

        def read(offset: int, _: Point) -> bytes:
            return b"" if view.out_of_time() else plain[offset : offset + CHUNK_BYTES]

        self.root = Parser(BASH).parse(read).root_node
        view.spend()

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")
