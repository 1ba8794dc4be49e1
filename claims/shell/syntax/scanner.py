"""Cuts words out of a script. Plain text is passed over in one step, so its length costs next to nothing."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

from claims.shell.syntax.tree import Computed, Node, Parameter, Part, Qualifiers, Substitution, Text, Word

BLANKS = re.compile(r"(?:[ \t]++|\\\n)*+(?:#[^\n]*+)?")
BARE = re.compile(r"""[^ \t\n|&;()<>\\'"`$]++""")
ENCLOSED = re.compile(r"""[^(){}\[\]\\'"`$]++|[(){}\[\]]""")
IN_QUOTES = re.compile(r"""(?:[^"\\`$]++|\\.|\$(?![\w{(\[@*#?$!-]))++""", re.DOTALL)
IN_HEREDOC = re.compile(r"(?:[^\\`$]++|\\.?|\$(?![\w{(\[@*#?$!-]))++", re.DOTALL)
SINGLE_QUOTED = re.compile(r"'([^']*+)'")
C_QUOTED = re.compile(r"\$'((?:[^'\\]++|\\.)*+)'", re.DOTALL)
BACKTICKS = re.compile(r"`((?:[^`\\]++|\\.)*+)`", re.DOTALL)
PLAIN_PARAMETER = re.compile(r"\$([A-Za-z_]\w*+|[\d@*#?$!-])", re.ASCII)
BRACED_PARAMETER = re.compile(r"\$\{(\w++(?:\[[@*\d]\])?|[@*])(:?[-=]|%%?|##?|(?=\}))", re.ASCII)
# In zsh's globs: `*(.N)` or `*.log(om[1,3])` at the end, and `*.(js|ts)` or `part<1-9>` anywhere.
QUALIFIER = r"[-./@*^NDFUnrwx]|[oO][nLlamcdN]|[amcL][Mwhmskd]?[-+]?\d++|\[[-\d,]++\]"
QUALIFIERS = re.compile(rf"\((?:#q)?((?:{QUALIFIER})++)\)(?![^\s|&;<>)`])")
ALTERNATIVES = re.compile(r"(?<![?*+@!])\(([\w.*?-]*+(?:\|[\w.*?-]*+)++)\)")
NUMBERS = re.compile(r"<\d*+-\d*+>")


class Unreadable(Exception):
    """It is not bash, though another shell may run it."""


class Scanner(ABC):
    def __init__(self, text: str, spend: Callable[[], None]) -> None:
        self.text, self.spend, self.at = text, spend, 0

    @abstractmethod
    def substitution(self) -> Node:
        """The commands from here to the closing parenthesis."""

    @abstractmethod
    def script_in(self, text: str) -> Node: ...

    def sees(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.at)

    def takes(self, text: str) -> bool:
        if found := self.sees(text):
            self.at += len(text)
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def require(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (found := self.match(pattern)):
            raise Unreadable
        return found

    def word(self) -> Word:
        """Empty if an operator or the end of the line comes next."""
        self.match(BLANKS)
        parts: Word = []
        while True:
            self.spend()
            if not parts and self.takes("=("):  # zsh's `<(`, with a real file.
                parts.append(Substitution(self.substitution(), quoted=True, is_file=True))
            elif bare := self.match(BARE):
                parts.append(Text(bare[0], quoted=False))
            elif parts and self.sees("(", "<") and (pattern := self.pattern(parts[-1])):
                parts.append(pattern)
            elif self.takes("<(") or self.takes(">("):
                parts.append(Substitution(self.substitution(), quoted=True, is_file=True))
            elif self.sees("\\", "'", '"', "`", "$"):
                parts += self.special()
            else:
                return parts

    def pattern(self, before: Part) -> Part | None:
        """A piece of a glob in parentheses or angle brackets."""
        if found := self.match(QUALIFIERS):
            return Qualifiers(found[1])
        if found := self.match(ALTERNATIVES):
            return Text("{" + found[1].replace("|", ",") + "}", quoted=False)
        if self.match(NUMBERS):
            return Text("[0-9]*", quoted=False)
        is_extended = isinstance(before, Text) and not before.quoted and before.text[-1] in "?*+@!"
        return Computed(self.enclosed("(", ")")) if is_extended and self.takes("(") else None

    def special(self) -> Word:
        if self.takes("\\\n"):
            return []
        if self.takes("\\"):
            self.at = min(self.at + 1, len(self.text))
            return [Text(self.text[self.at - 1], quoted=True)]
        if self.sees("'"):
            return [Text(self.require(SINGLE_QUOTED)[1], quoted=True)]
        if self.sees("$'"):
            return [Text(c_unescaped(self.require(C_QUOTED)[1]), quoted=True)]
        if self.takes('"') or self.takes('$"'):
            parts = self.interpolated(IN_QUOTES, '$`"\\')
            if not self.takes('"'):
                raise Unreadable
            return parts or [Text("", quoted=True)]
        return [self.expansion(quoted=False)]

    def interpolated(self, plain: re.Pattern[str], escapable: str) -> Word:
        """The inside of double quotes, or the body of a here-document."""
        parts: Word = []
        while True:
            self.spend()
            if found := self.match(plain):
                parts.append(Text(unescaped(found[0], escapable), quoted=True))
            elif self.sees("$", "`"):
                parts.append(self.expansion(quoted=True))
            else:
                return parts

    def expansion(self, *, quoted: bool) -> Part:
        if self.sees("`"):
            return Substitution(self.script_in(unescaped(self.require(BACKTICKS)[1], "$`\\")), quoted)
        if sums := self.arithmetic("$(("):
            return sums
        if self.takes("$("):
            return Substitution(self.substitution(), quoted)
        if found := self.match(PLAIN_PARAMETER):
            return Parameter(found[1], quoted)
        if found := self.match(BRACED_PARAMETER):
            return Parameter(found[1], quoted, found[2], self.enclosed("", "}"))
        if self.takes("${"):
            return Computed(self.enclosed("", "}"))
        if self.takes("$["):
            return Computed(self.enclosed("[", "]"))
        self.at += 1
        return Text("$", quoted)

    def arithmetic(self, opening: str) -> Computed | None:
        """None if the two parentheses turn out to open two subshells."""
        start = self.at
        if self.takes(opening):
            with suppress(Unreadable):
                inner = self.enclosed("(", ")")
                if self.takes(")"):
                    return Computed(inner)
        self.at = start
        return None

    def enclosed(self, opening: str, closing: str) -> Word:
        parts: Word = []
        depth = 0
        while self.at < len(self.text):
            self.spend()
            if not (found := self.match(ENCLOSED)):
                parts += self.special()
            elif found[0] == closing and not depth:
                return parts
            else:
                depth += (found[0] == opening) - (found[0] == closing)
                parts.append(Text(found[0], quoted=False))
        raise Unreadable


def unescaped(text: str, escapable: str) -> str:
    """Without the backslashes that join lines or stand before an `escapable` character."""
    if "\\" not in text:
        return text
    hidden = "\ud800"  # Stands for an escaped backslash. No script holds half a surrogate pair.
    text = text.replace("\\\\", hidden).replace("\\\n", "")
    for character in escapable:
        text = text.replace(f"\\{character}", character)
    return text.replace(hidden, "\\")


def c_unescaped(text: str) -> str:
    r"""With `\n`, `\303` and the like as what they stand for, as in `$'...'` and in the names that git quotes."""
    return re.sub(r"""(?:\\(?:[abfnrtv\\'"]|x[0-9a-fA-F]{2}|[0-3][0-7]{2}))++""", _decoded, text)


def _decoded(escapes: re.Match[str]) -> str:
    return os.fsdecode(escapes[0].encode().decode("unicode_escape").encode("latin-1"))
