"""For `make lint`: outside its own folder, no code names a client, but for the line that registers it.

Comments, docstrings and sentences may.
"""

import ast
import re
import sys
from pathlib import Path

from bridge.clients import registry

ROOT = Path(__file__).parents[2]
APPS = ("rooms", "claims", "secrets_gate", "bridge", "meatproxy_site")
EXEMPT = (
    "meatproxy_site/demo/*",  # It plays two clients.
    "*/migrations/*",  # They are frozen.
    "claims/shell/commands/__init__.py",  # What hundreds of programs do to files, some of them clients.
)
# Every field in which Python's tree keeps an identifier.
IDENTIFIERS = ("id", "attr", "name", "asname", "arg", "module")


def offences(source, name):
    """The lines on which this code names the client, each with the name or string that does."""
    tree = ast.parse(source)
    allowed = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}  # Docstrings.
    allowed.update(each for node in allowed.copy() if _is_registering(node) for each in node.args)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and node not in allowed:
            text = node.value if isinstance(node.value, str) else node.value.decode(errors="replace")
            if _selects(text, name):
                yield node.lineno, text
        for identifier in (getattr(node, field, None) for field in IDENTIFIERS):
            if isinstance(identifier, str) and name in identifier.lower():
                yield node.lineno, identifier


def _is_registering(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "register"


def _selects(text, name):
    """In a sentence the name is only a word. In a list, or as a variable, a path or a pattern's choice, it is more."""
    if " " not in text.strip().replace(", ", ","):
        return name in text.lower()
    return name.upper() in text or re.search(rf"[(|./]{name}|{name}[|/:]", text)


def in_tree(root, folders):
    for file in sorted(file for app in APPS for file in (root / app).rglob("*.py")):
        path, source = file.relative_to(root), file.read_text(encoding="utf-8")
        for name, folder in folders.items():
            is_free = path.is_relative_to(folder.replace(".", "/")) or any(map(path.match, EXEMPT))
            if not is_free and name in source.lower():
                for line, text in sorted(offences(source, name)):
                    yield f"{path}:{line}: {text[:60]!r} names {name}. Put it behind the contract or a capability."


if __name__ == "__main__":
    sys.exit("\n".join(in_tree(Path(sys.argv[1]) if sys.argv[1:] else ROOT, registry.FOLDERS)) or 0)
