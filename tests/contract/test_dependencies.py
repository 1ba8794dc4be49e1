"""A library that only another library brings along may be gone after any upgrade."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
OURS = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def imported():
    for file in (file for package in OURS for file in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def name_in(requirement):
    return re.sub("[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_every_library_that_the_source_imports_is_declared():
    extras = [
        each for name, some in PYPROJECT["project"]["optional-dependencies"].items() if name != "dev" for each in some
    ]
    declared = set(map(name_in, PYPROJECT["project"]["dependencies"] + extras))
    providers = packages_distributions()
    libraries = set(imported()) - set(OURS) - sys.stdlib_module_names
    assert "django" in libraries
    assert {each for each in libraries if not declared & set(map(name_in, providers.get(each, [each])))} == set()
