"""The shell's expansions: quotes, variables, braces, `~`, splitting and globs.

Between the steps a word is kept unquoted, with a backslash before each character that is only text.
"""

import glob
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, takewhile
from pathlib import Path

from claims.shell.effects import UNKNOWN
from claims.shell.syntax.tree import Computed, Parameter, Part, Qualifiers, Substitution, Text, Word
from claims.shell.view import MAX_WORD, STEPS_PER_CHECK, View, fits

BRACES = re.compile(r"\\.|\{((?:\\.|[^\\{},])*+(?:,(?:\\.|[^\\{},])*+)++)\}", re.DOTALL)
FIELD = re.compile(r"(?:\\.|[^\\\s])++", re.DOTALL)
ALTERNATIVE = re.compile(r"((?:\\.|[^\\,])*+),", re.DOTALL)
ESCAPED = re.compile(r"\\(.)", re.DOTALL)
MEANINGFUL = re.compile(r"[*?\[{~\s]")
MAX_VALUE = 1 << 20  # A variable that doubles itself in a loop must not fill the memory.
BETWEEN_ITEMS = "\ud801"  # An array is kept as one text. No script holds half a surrogate pair.


@dataclass
class Words:
    view: View
    cwd: Path | None
    variables: Mapping[str, str]
    substitute: Callable[[Substitution], str]
    globs: bool = True
    with_dotted: bool = False

    def fields(self, word: Word) -> list[str]:
        """The arguments that one word becomes."""
        if word and isinstance(word[-1], Qualifiers):
            return self.qualified(word[:-1], word[-1].letters)
        pieces = [(part, self.text(part)) for part in word]
        if all(is_quoted(part) or not MEANINGFUL.search(text) for part, text in pieces):
            whole = "".join(text for _, text in pieces)
            return whole.split(BETWEEN_ITEMS) if whole or any(map(is_quoted, word)) else []
        marked = "".join(mark(part, text) for part, text in pieces).replace(BETWEEN_ITEMS, " ")
        return [
            match
            for choice in choices(marked, self.view)
            for field in FIELD.findall(choice)
            for match in self.globbed(self.at_home(field))
        ]

    def qualified(self, word: Word, letters: str) -> list[str]:
        """Only the kind of file is tested. What hangs on its age, size or rank counts as matched."""
        found = replace(self, with_dotted="D" in letters).fields(word)
        disk, wanted = self.view.disk, "^" not in letters
        tests: dict[str, Callable[[Path], bool]] = {
            "/": disk.is_folder,
            "@": disk.is_link,
            ".": lambda path: not disk.is_folder(path),
        }
        for kind in tests.keys() & set(letters):
            found = [each for each in found if UNKNOWN in each or tests[kind](self.at(each)) == wanted]
        return found

    def value(self, word: Word) -> str:
        """One word where the shell neither splits nor globs, as in an assignment."""
        text = "".join(map(self.text, word)).replace(BETWEEN_ITEMS, " ")
        is_home = word and isinstance(word[0], Text) and not word[0].quoted and text[:2] in ("~", "~/")
        return self.variables.get("HOME", UNKNOWN) + text[1:] if is_home else text

    def text(self, part: Part) -> str:
        self.view.spend()
        match part:
            case Text():
                return part.text
            case Substitution():
                return self.substitute(part).rstrip("\n")
            case Parameter():
                return self.parameter(part)
            case Qualifiers():
                return ""
        self.value(part.inner)
        return UNKNOWN

    def parameter(self, part: Parameter) -> str:
        name, _, index = part.name.rstrip("]").partition("[")
        value, argument = self.variables.get(name.replace("*", "@"), UNKNOWN), self.value(part.argument)
        if len(value) > MAX_VALUE:
            return UNKNOWN
        if index.isdecimal():  # Without one, an array is its first item in bash, but all of them in zsh.
            value = next(iter(value.split(BETWEEN_ITEMS)[int(index) :]), UNKNOWN)
        if part.operator.startswith(("%", "#")):
            return trimmed(value, part.operator, argument)
        is_missing = name not in self.variables or (not value and part.operator.startswith(":"))
        return argument if part.operator and is_missing else value

    def at_home(self, marked: str) -> str:
        if not marked.startswith("~"):
            return marked
        user, slash, rest = marked[1:].partition("/")
        return (UNKNOWN if user else literal(self.variables.get("HOME", UNKNOWN))) + slash + rest

    def globbed(self, marked: str) -> list[str]:
        self.view.spend()
        plain = ESCAPED.sub(r"\1", marked)
        if UNKNOWN in marked or not (self.globs and is_pattern(marked)):
            return [plain]
        if not self.view.at(plain, self.cwd):
            return [UNKNOWN]
        matches = [""]
        parts = marked.split("/")
        for left, part in zip(reversed(range(len(parts))), parts, strict=True):
            self.view.spend()
            if left and part in ("**", "***"):
                matches = list(dict.fromkeys(to + inner for to in matches for inner in self.folders_in(to)))
            elif is_pattern(part):
                pattern = ESCAPED.sub(lambda found: glob.escape(found[1]), part).replace("[^", "[!")
                matches = [f"{to}{name}/" for to in matches for name in self.names(to, pattern)]
            else:
                matches = [to + ESCAPED.sub(r"\1", part) + "/" for to in matches]
        were_listed = is_pattern(marked.rpartition("/")[2])
        return [match[:-1] for match in matches if were_listed or self.view.disk.exists(self.at(match))] or [plain]

    def names(self, folder: str, pattern: str) -> list[str]:
        return self.view.names_matching(self.at(folder), pattern, dotted=self.with_dotted)

    def folders_in(self, folder: str) -> list[str]:
        """What `**/` stands for. Past the first level, only the folders that lead to claimed work are entered."""
        top = self.view.real(self.at(folder), follow=True)
        found = {"", *(f"{name}/" for name in self.names(folder, "*"))}
        for path, is_folder in self.view.claimed_under(top):
            steps = path[len(str(top)) :].strip(os.sep).split(os.sep)[: None if is_folder else -1]  # noqa: PTH206 - a Path is slow
            shown = takewhile(lambda name: name and (self.with_dotted or not name.startswith(".")), steps)
            found.update(accumulate(f"{name}/" for name in shown))
        return sorted(found)

    def at(self, word: str) -> Path:
        return self.view.at(word, self.cwd) or Path(word)


def is_quoted(part: Part) -> bool:
    return isinstance(part, Computed) or part.quoted


def mark(part: Part, text: str) -> str:
    if len(text) > MAX_VALUE:
        return UNKNOWN
    if is_quoted(part):
        return literal(text)
    return text if isinstance(part, Text) else re.sub(r"[\\{},~]", r"\\\g<0>", text)


def trimmed(value: str, operator: str, pattern: str) -> str:
    """`${value%pattern}` and its kin. A doubled operator takes off the longest match."""
    if UNKNOWN in value + pattern or len(value) > MAX_WORD:
        return UNKNOWN
    for length in sorted(range(len(value) + 1), reverse=len(operator) == 2):
        cut = length if operator[0] == "#" else len(value) - length
        gone, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fits(gone, pattern):
            return kept
    return value


def choices(marked: str, view: View) -> Iterator[str]:
    """`a.{js,ts}` as `a.js` and `a.ts`."""
    view.spend(STEPS_PER_CHECK)
    braces = next((found for found in BRACES.finditer(marked) if found[1]), None) if "{" in marked else None
    if not braces:
        yield marked
        return
    for alternative in ALTERNATIVE.findall(braces[1] + ","):
        yield from choices(marked[: braces.start()] + alternative + marked[braces.end() :], view)


def literal(text: str) -> str:
    return re.sub(r"[\\*?\[\]{},~\s]", r"\\\g<0>", text)


def is_pattern(marked: str) -> bool:
    return bool(re.search(r"[*?\[]", ESCAPED.sub("", marked)))
