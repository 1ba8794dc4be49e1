"""Python given on the command line or in a here-document: agents' usual way to edit when `sed` will not do.

Only statements that always run, or run if there is something to replace, are read. So are only paths that are spelled
out, directly or through a variable.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from posixpath import join

from claims.shell.call import Call
from claims.shell.effects import UNKNOWN, Output
from claims.shell.view import MAX_WORD

MAX_CHARACTERS = 200_000  # Python's parser cannot be interrupted, and this much takes it a fraction of a second.
# A string literal. One that is too long to be a path is left out of a long program.
LONG_TEXT = re.compile(r"""[rbf]{0,2}(?:(['"])\1\1(?s:.*?)\1\1\1|'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+")""")
RUNS_A_COMMAND = ("run", "call", "check_call", "check_output", "Popen", "system")
STRAIGHT = (ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign)
MAY_NOT_RUN = (ast.Lambda, ast.IfExp, ast.BoolOp, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def python(call: Call) -> Output | None:
    if list(call.words[:1]) == ["-m"]:
        return call.run(call.words[1:])
    call.may_write_more()
    options = call.options("-c -m -W -X", leading=True)
    if options.has("-m"):
        return None
    if not options.has("-c") and options.operands[:1] not in ([], ["-"]):
        return call.run([UNKNOWN, *options.operands[1:]])
    source = options.last("-c") or call.stdin()
    if len(source) > MAX_CHARACTERS:
        source = LONG_TEXT.sub(lambda found: "..." if len(found[0]) > MAX_WORD else found[0], source)
    if len(source) > MAX_CHARACTERS or "chdir" in source:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            program = ast.parse(source)
    except (SyntaxError, ValueError, MemoryError):
        return None
    Program(call).run(program.body)
    return None


class Program:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.names: dict[str, str] = {}
        self.functions: dict[str, ast.FunctionDef] = {}

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            self.call.view.spend()
            if isinstance(statement, ast.With):
                for item in statement.items:
                    self.evaluate(item.context_expr)
                self.run(statement.body)
                continue
            if isinstance(statement, ast.For) and isinstance(statement.iter, ast.List | ast.Tuple):
                self.loop(statement, statement.iter.elts)
            if isinstance(statement, ast.FunctionDef):
                self.functions[statement.name] = statement
                continue
            if isinstance(statement, ast.Try) or (
                isinstance(statement, ast.If) and is_expected_to_hold(statement.test)
            ):
                self.run(statement.body)
            if isinstance(statement, STRAIGHT):
                self.evaluate(statement)
            value = self.path(statement.value) if isinstance(statement, ast.Assign) else UNKNOWN
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    self.names[node.id] = value
            if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
                return

    def enter(self, name: str, given: ast.Call) -> None:
        inner = Program(self.call)
        inner.functions = dict(self.functions)
        function = inner.functions.pop(name)
        parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
        positional = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
        inner.names = self.names | dict.fromkeys(parameters, UNKNOWN)
        inner.names.update(zip(positional, map(self.path, given.args), strict=False))
        inner.run(function.body)

    def loop(self, statement: ast.For, items: list[ast.expr]) -> None:
        if not any(isinstance(node, ast.Continue | ast.Break) for node in ast.walk(statement)):
            for item in items:
                self.run([ast.Assign([statement.target], item), *statement.body])

    def evaluate(self, expression: ast.AST) -> None:
        for node in certain_calls(expression):
            first, second = (*map(self.path, node.args), UNKNOWN, UNKNOWN)[:2]
            mode = self.keyword(node, "mode")
            match node.func:
                case ast.Name(name) if name in self.functions:
                    self.enter(name, node)
                case ast.Name("open") if writing(mode or second):
                    self.call.writes([first])
                case ast.Attribute(owner, "open") if writing(mode or first):
                    self.call.writes([self.path(owner)])
                case ast.Attribute(owner, "write_text" | "write_bytes"):
                    self.call.writes([self.path(owner)])
                case ast.Attribute(ast.Name("os"), "remove" | "unlink") | ast.Attribute(ast.Name("shutil"), "rmtree"):
                    self.call.takes_away("delete", first)
                case ast.Attribute(ast.Name("subprocess" | "os"), function) if function in RUNS_A_COMMAND and node.args:
                    if isinstance(node.args[0], ast.List | ast.Tuple):
                        self.call.inside(self.keyword(node, "cwd") or None).run(list(map(self.path, node.args[0].elts)))
                    else:
                        self.call.inside(self.keyword(node, "cwd") or None).script(first)
                case ast.Attribute(owner, "unlink"):
                    self.call.takes_away("delete", self.path(owner))
                case ast.Attribute(ast.Name("os" | "shutil"), "rename" | "replace" | "move"):
                    self.call.run(["mv", "--", first, second])
                case ast.Attribute(ast.Name("shutil"), "copy" | "copy2" | "copyfile"):
                    self.call.run(["cp", "--", first, second])

    def keyword(self, node: ast.Call, name: str) -> str:
        return next((self.path(keyword.value) for keyword in node.keywords if keyword.arg == name), "")

    def path(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(str(text)):
                return text.encode(errors="replace").decode()
            case ast.Name(name):
                return self.names.get(name, UNKNOWN)
            case ast.Call(ast.Name("Path") | ast.Attribute(_, "Path"), [only]):
                return self.path(only)
            case ast.BinOp(left, ast.Div(), right):
                return self.joined([left, right])
            case ast.Call(ast.Attribute(ast.Attribute(ast.Name("os"), "path"), "join"), parts):
                return self.joined(parts)
        return UNKNOWN

    def joined(self, parts: list[ast.expr]) -> str:
        texts = list(map(self.path, parts))
        return join("", *texts) if sum(map(len, texts)) < MAX_CHARACTERS else UNKNOWN


def is_expected_to_hold(test: ast.expr) -> bool:
    """`if old in text`, `if new != text` and `if __name__ == ...` are expected to hold by whoever writes them."""
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()]) | ast.Compare(_, [ast.In() | ast.NotEq()], [ast.Name()]):
            return True
    return False


def certain_calls(node: ast.AST) -> Iterator[ast.Call]:
    if isinstance(node, MAY_NOT_RUN):
        return
    for child in ast.iter_child_nodes(node):
        yield from certain_calls(child)
    if isinstance(node, ast.Call):
        yield node


def writing(mode: str) -> bool:
    return bool(set(mode) & set("wax+")) and set(mode) <= set("rwaxbt+")
