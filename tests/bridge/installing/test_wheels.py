"""Installing needs no compiler: what a plain install would choose has a wheel, on every supported system and Python."""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import pytest

from tests.support.isolation import ROOT, need

PYPROJECT = Path(__file__).parents[3] / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
SYSTEMS = (
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
)
OLDEST_MACOS = "12.0"
# So that someone else's release cannot fail a change of ours. Move it on with .ci/constraints.txt.
# The workflow's weekly run sets the variable, and so checks the newest releases.
RELEASED_BEFORE = os.environ.get("PYTEST_RELEASED_BEFORE", "2026-12-29T00:00:00Z")


def resolve(requirements, system, python, *flags):
    """With no --only-binary, which would go back to an older release where a plain install compiles the newest."""
    command = [need("uv"), "pip", "compile", requirements, "--quiet", "--format=pylock.toml"]
    command += [f"--python-platform={system}", f"--python-version={python}", f"--exclude-newer={RELEASED_BEFORE}"]
    command += ["--python", sys.executable]
    variables = {"UV_CACHE_DIR": str(ROOT / "uv"), **os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    done = subprocess.run([*command, *flags], env=variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return tomllib.loads(done.stdout)["packages"]


def compiled(*arguments):
    """uv lists only the wheels that fit the system and the Python."""
    return {f"{each['name']} {each['version']}" for each in resolve(*arguments) if not each.get("wheels")}


def test_every_dependency_has_a_wheel():
    targets = list(product(SYSTEMS, PYTHONS))
    with ThreadPoolExecutor(len(PYTHONS)) as pool:  # Each mostly waits for the index.
        found = pool.map(lambda target: compiled(PYPROJECT, *target, "--extra=desktop", "--extra=team"), targets)
    lacking = [f"{target}: {names}" for target, names in zip(targets, found, strict=True) if names]
    assert not lacking, "Bound these in pyproject.toml, under a marker for the system:\n" + "\n".join(lacking)


@pytest.mark.parametrize(
    ("requirement", "system", "python"),
    [
        pytest.param("cryptography<=51.0.1", "x86_64-apple-darwin", "3.13", id="only older releases have one"),
        pytest.param("autobahn==26.11.2", "aarch64-apple-darwin", "3.13", id="it needs a newer macOS"),
        pytest.param("pyyaml==6.0.2", "x86_64-pc-windows-msvc", "3.15", id="it is for an older Python"),
    ],
)
def test_a_missing_wheel_is_noticed(home, requirement, system, python):
    (home / "requirements.in").write_text(requirement)
    assert requirement.replace("<=", " ").replace("==", " ") in compiled(home / "requirements.in", system, python)
