"""Puts a script's words together into commands."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from claims.shell.syntax import tree
from claims.shell.syntax.scanner import BLANKS, IN_HEREDOC, Scanner, Unreadable
from claims.shell.syntax.tree import Node, Redirect, Sequence, Simple, Text, Word

ENDS_WORD = r"(?![^ \t\n|&;()<>])"
CLOSING = rf"(?:then|elif|else|fi|do|done|esac|\}}){ENDS_WORD}"
OPENING = re.compile(rf"(?:if|for|select|while|until|case|function|coproc|\{{|\[\[){ENDS_WORD}|\(")
ENDS_LIST = re.compile(rf"{CLOSING}|\)|;;|;&|\Z")
PREFIX = re.compile(rf"(?:!|time(?:[ \t]+-p)?(?![ \t]+-)){ENDS_WORD}")
SEPARATOR = re.compile(r";(?![;&])|&[|!]?")
AND_OR = re.compile(r"&&|\|\|")
PIPE = re.compile(r"\|&|\|(?!\|)")
# `>|`, and zsh's `>!`, write even where the shell is set not to overwrite.
FORCED = r"(?:\||!(?=[ \t]*+[^\s|&;()<>#]))?"
REDIRECT = re.compile(rf"(\d*+|\{{\w+\}})(<<<|<<-|<<|<>|<&|<(?!\()|(?:>>&?|>&|>(?!\()){FORCED})|()(&>>?{FORCED})")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*+(?:\[[^\]\n]*+\])?)(\+?)=", re.ASCII)
FUNCTION_NAME = re.compile(r"([\w.:+@/-](?:[\w.:+@/-]|\$\w)*+)[ \t]*+\([ \t]*+\)")
NO_PARAMETERS = re.compile(r"[ \t]*+\([ \t]*+\)")
COPROCESS_NAME = re.compile(r"[ \t]*+\w++[ \t]++(?=[{(])")
TEST_OPERATOR = re.compile(r"[|&()<>]")
CLOSING_BRACE = re.compile(rf"\}}{ENDS_WORD}")
ARM_END = re.compile(r";;&?|;&")
NOT_A_COMMAND = re.compile(rf"{CLOSING}|{OPENING.pattern}|{PREFIX.pattern}")
DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")


def lines_of(text: str, spend: Callable[[], None], *, is_zsh: bool = False) -> Iterator[Node]:
    """One line at a time, as the shell reads them. From one that neither shell reads, whatever looks like a command."""
    parser = Parser(text, spend, is_zsh=is_zsh)
    while parser.at < len(text):
        start = parser.at
        try:
            line = parser.line()
        except (Unreadable, RecursionError):
            if is_zsh:
                yield from Parser(text[start:], spend, is_zsh=True).salvage()
            else:
                yield from lines_of(text[start:], spend, is_zsh=True)
            return
        yield line


class Parser(Scanner):
    def __init__(self, text: str, spend: Callable[[], None], *, is_zsh: bool = False) -> None:
        """The one thing that the two read differently is `{ command }`, where bash takes the `}` for a word."""
        super().__init__(text, spend)
        self.is_zsh = is_zsh
        # Here-documents whose bodies begin on the next line, each with its delimiter.
        self.awaited: list[tuple[Redirect, Word]] = []
        self.is_in_substitution = False

    def script_in(self, text: str) -> Node:
        return Sequence(list(lines_of(text, self.spend)))

    def substitution(self) -> Node:
        awaited, was_inside = self.awaited, self.is_in_substitution
        self.awaited, self.is_in_substitution = [], True
        try:
            return self.block(")")
        finally:
            self.awaited, self.is_in_substitution = awaited + self.awaited, was_inside

    # Tokens

    def token(self, pattern: re.Pattern[str]) -> str:
        self.match(BLANKS)
        found = self.match(pattern)
        return found[0] if found else ""

    def keyword(self, word: str) -> bool:
        return bool(self.token(re.compile(re.escape(word) + ("" if word in "()" else ENDS_WORD))))

    def expect(self, word: str) -> None:
        if not self.keyword(word):
            raise Unreadable

    def needed_word(self) -> Word:
        if not (word := self.word()):
            raise Unreadable
        return word

    def words(self) -> list[Word]:
        return list(iter(self.word, []))

    def newlines(self) -> bool:
        found = False
        while self.match(BLANKS) and self.takes("\n"):
            self.spend()
            found, awaited, self.awaited = True, self.awaited, []
            for redirect, delimiter in awaited:
                redirect.target = self.heredoc(delimiter, strips_tabs=redirect.operator == "<<-")
        return found

    def heredoc(self, delimiter: Word, *, strips_tabs: bool) -> Word:
        indent, after = "\t*" if strips_tabs else "", r"|(?=\))" if self.is_in_substitution else ""
        last_line = re.compile(rf"\n{indent}{re.escape(tree.spelling(delimiter) or '')}(?=\n|\Z{after})")
        end = last_line.search(self.text, self.at - 1)
        body = self.text[self.at : end.start() + 1 if end else None]
        self.at = end.end() if end else len(self.text)
        if end and self.sees("\n"):
            self.at += 1
        body = re.sub(r"(?m)^\t+", "", body) if strips_tabs else body
        if not any(isinstance(part, Text) and part.quoted for part in delimiter):
            with suppress(Unreadable):
                return Parser(body, self.spend).interpolated(IN_HEREDOC, "$`\\")
        return [Text(body, quoted=True)]

    # Lists

    def line(self) -> Node:
        parts: list[Node] = []
        while not self.newlines() and self.at < len(self.text):
            parts.append(self.statement())
        return Sequence(parts)

    def block(self, closing: str = "") -> Node:
        parts = []
        self.newlines()
        while not ENDS_LIST.match(self.text, self.at):
            parts.append(self.statement())
            self.newlines()
        if closing:
            self.expect(closing)
        return parts[0] if len(parts) == 1 else Sequence(parts)

    def chain(self) -> Node:
        first, rest = self.pipeline(), []
        while operator := self.token(AND_OR):
            self.newlines()
            rest.append((operator, self.pipeline()))
        return tree.Chain(first, rest) if rest else first

    def statement(self) -> Node:
        node, separator = self.chain(), self.token(SEPARATOR)
        if not (separator or self.sees("\n") or ENDS_LIST.match(self.text, self.at)):
            raise Unreadable
        return tree.Subshell(node) if separator.startswith("&") else node

    def pipeline(self) -> Node:
        if prefix := self.token(PREFIX):
            return tree.Negated(self.pipeline()) if prefix == "!" else self.pipeline()
        parts = [self.command()]
        while self.token(PIPE):
            self.newlines()
            parts.append(self.command())
        return tree.Pipeline(parts) if parts[1:] else parts[0]

    # Commands

    def command(self) -> Node:
        self.match(BLANKS)
        if sums := self.arithmetic("(("):
            body: Node = Simple([[Text("let", quoted=True)], [sums]])
        elif opening := self.token(OPENING):
            body = self.compound(opening)
        elif name := self.match(FUNCTION_NAME):
            self.newlines()
            return tree.Function(name[1], self.command())
        elif ENDS_LIST.match(self.text, self.at) or (body := self.simple(Simple())) == Simple():
            raise Unreadable
        redirects = list(iter(self.redirect, None))
        return tree.Redirected(body, redirects) if redirects else body

    def simple(self, command: Simple) -> Simple:
        while True:
            may_assign = not command.words or tree.spelling(command.words[0]) in DECLARATIONS
            if redirect := self.redirect():
                command.redirects.append(redirect)
            elif may_assign and (name := self.match(ASSIGNMENT)):
                command.assignments.append(self.assignment(name[1], appends=bool(name[2])))
            elif self.is_zsh and CLOSING_BRACE.match(self.text, self.at):
                return command
            elif word := self.word():
                command.words.append(word)
            else:
                return command

    def assignment(self, name: str, *, appends: bool) -> tree.Assignment:
        if not self.takes("("):
            return tree.Assignment(name, [[] if self.sees(" ", "\t") else self.word()], appends=appends)
        values = self.words()
        while self.newlines():
            values += self.words()
        self.expect(")")
        return tree.Assignment(name, values, is_array=True, appends=appends)

    def redirect(self) -> Redirect | None:
        self.match(BLANKS)
        if not (found := self.match(REDIRECT)):
            return None
        start = self.at
        redirect = Redirect((found[2] or found[4]).rstrip("|!"), self.needed_word(), found[1] or "")
        if redirect.operator in ("<<", "<<-"):
            as_written: Word = [Text(self.text[start : self.at].strip(), quoted=False)]
            self.awaited.append((redirect, as_written if tree.spelling(redirect.target) is None else redirect.target))
            redirect.target = []
        return redirect

    def compound(self, opening: str) -> Node:
        match opening:
            case "(":
                return tree.Subshell(self.block(")"))
            case "{":
                return self.block("}")
            case "if":
                return self.branches()
            case "case":
                return self.case()
            case "for" | "select":
                return self.for_loop()
            case "while" | "until":
                return self.loop(condition=self.block())
            case "[[":
                return self.test()
            case "coproc":
                self.match(COPROCESS_NAME)
                return tree.Subshell(self.command())
        name = tree.spelling(self.needed_word()) or ""
        self.match(NO_PARAMETERS)
        self.newlines()
        return tree.Function(name, self.command())

    def branches(self) -> Node:
        condition, then = self.block("then"), self.block()
        if self.keyword("elif"):
            return tree.If(condition, then, self.branches())
        otherwise = self.block() if self.keyword("else") else Sequence([])
        self.expect("fi")
        return tree.If(condition, then, otherwise)

    def case(self) -> Node:
        node = tree.Case([self.needed_word()], [])
        self.newlines()
        self.expect("in")
        self.newlines()
        while not self.keyword("esac"):
            self.keyword("(")
            node.words.append(self.needed_word())
            while self.token(PIPE):
                node.words.append(self.needed_word())
            self.expect(")")
            node.arms.append(self.block())
            self.token(ARM_END)
            self.newlines()
        return node

    def for_loop(self) -> Node:
        self.match(BLANKS)
        if sums := self.arithmetic("(("):
            return self.loop(items=[[sums]])
        name = tree.spelling(self.needed_word()) or ""
        if self.keyword("("):  # zsh's `for name (items) command`
            items = self.words()
            self.expect(")")
            return self.loop(name, items)
        self.newlines()
        return self.loop(name, self.words() if self.keyword("in") else [[tree.Parameter("@", quoted=True)]])

    def loop(self, name: str = "", items: list[Word] | None = None, condition: Node | None = None) -> Node:
        self.token(SEPARATOR)
        self.newlines()
        start = self.at
        if self.keyword("{"):
            body = self.block("}")
        elif self.keyword("do"):
            body = self.block("done")
        else:  # zsh's short form
            body = self.chain()
        return tree.Loop(body, self.text[start : self.at], name, items or [], condition)

    def test(self) -> Node:
        """In `[[ ]]`, `>` and `&&` are the test's own."""
        command = Simple([[Text("test", quoted=True)]])
        while not self.keyword("]]"):
            if not self.newlines():
                operator = self.token(TEST_OPERATOR)
                command.words.append([Text(operator, quoted=True)] if operator else self.needed_word())
        return command

    def salvage(self) -> Iterator[Node]:
        """The simple commands in text that is not bash. Keywords and stray punctuation are passed over."""
        line: list[Node] = [Simple([[tree.Computed([])]])]  # What was passed over may run anything.
        while self.at < len(self.text):
            self.spend()
            if self.newlines():
                yield Sequence(line)
                line = []
            elif not self.match(NOT_A_COMMAND):
                start, command = self.at, Simple()
                with suppress(Unreadable, RecursionError):
                    self.simple(command)
                line.append(command)
                self.at = max(self.at, start + 1)
        yield Sequence(line)
