"""Builds the Wine prefix once, and gives each run a copy of it."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.wine.machine import CHECKOUT, SCRIPTS, in_sandbox, on_z

PYTHON = "3.11"  # 3.12 calls functions that Wine 8 lacks.
LINKER = "x86_64-w64-mingw32-ld"
DEBIAN = {
    "wine": "wine wine64",
    LINKER: "binutils-mingw-w64-x86-64",
    "bwrap": "bubblewrap",
    "Xvfb": "xvfb",
    "xdotool": "xdotool",
}
SITE_PACKAGES = "drive_c/mp/Lib/site-packages"
# Wine 8 lacks this library, and cryptography imports it.
BCRYPT = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n"
MAKE_LAUNCHERS = """
import sys
from distlib.scripts import ScriptMaker
maker = ScriptMaker(None, sys.argv[1])
maker.variants = {""}
maker.make_multiple(sys.argv[2:])
"""


def missing():
    """A sentence for each thing to install first."""
    lacks = []
    if packages := [package for program, package in DEBIAN.items() if not shutil.which(program)]:
        lacks.append(f"Debian packages are missing: apt-get install --no-install-recommends {' '.join(packages)}")
    if not shutil.which("micromamba"):
        lacks.append(
            "micromamba is missing. It fetches Windows's Python from conda-forge: https://mamba.readthedocs.io"
        )
    return lacks


def build(prefix):
    """Each half is made again only if it was not finished, or what it was made from has changed."""
    if not (prefix / "has-python").exists():
        print("Making a Wine prefix, which takes a few minutes and 1 GB.", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        _install_python(prefix)
        (prefix / "has-python").touch()
    project, installed = (CHECKOUT / "pyproject.toml").read_text(), prefix / "pyproject.toml"
    if not installed.exists() or installed.read_text() != project:
        _install_product(prefix, tomllib.loads(project)["project"]["scripts"])
        installed.write_text(project)


@contextmanager
def copy_of(prefix):
    """It runs this checkout. The big folders are hard links, so a copy costs a second."""
    with TemporaryDirectory(prefix="wine-run-", dir=prefix.parent) as folder:
        copy = Path(folder, "prefix")
        shutil.copytree(prefix, copy, symlinks=True, copy_function=_link_unless_it_changes)
        (copy / SITE_PACKAGES / "checkout.pth").write_text(on_z(CHECKOUT))
        yield copy


def _link_unless_it_changes(source, target):
    (shutil.copy2 if source.endswith((".reg", ".ini", ".update-timestamp")) else os.link)(source, target)


def _install_python(prefix):
    prefix.mkdir(parents=True)
    _wine(prefix, "wineboot", "--init")
    _wine(prefix, "winecfg", "-v", "win10")
    (exports := prefix / "bcrypt.def").write_text(BCRYPT)
    _run(LINKER, "--shared", "-e", "0", exports, "-o", prefix / "drive_c/windows/system32/bcryptprimitives.dll")
    python = prefix / "drive_c/Python311"
    _run("micromamba", "create", "-qy", "--platform", "win-64", "-p", python, "-c", "conda-forge", f"python={PYTHON}")
    _restore_tkinter(python)
    for made_for_linux in ("lib", "bin"):  # `lib` would clash with `Lib`.
        shutil.rmtree(python / made_for_linux, ignore_errors=True)
    _wine(prefix, r"C:\Python311\python.exe", "-m", "venv", "--without-pip", r"C:\mp")


def _restore_tkinter(python):
    """On Linux, micromamba writes the prefix into this library as if it were text, which breaks it."""
    package = json.loads(next(python.glob("conda-meta/python-3*.json")).read_text())["extracted_package_dir"]
    shutil.copy(Path(package, "DLLs/_tkinter.pyd"), python / "DLLs")


def _install_product(prefix, scripts):
    windows = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    into = ["--target", prefix / SITE_PACKAGES, "--constraint", CHECKOUT / ".ci/constraints.txt", "--compile-bytecode"]
    _run(sys.executable, "-m", "uv", "pip", "install", "-q", *windows, *into, "distlib", "--editable", CHECKOUT)
    launchers = [f"{name} = {function}" for name, function in scripts.items()]
    _wine(prefix, rf"{SCRIPTS}\python.exe", "-c", MAKE_LAUNCHERS, SCRIPTS, *launchers)


def _wine(prefix, *argv):
    """The server is waited for, since it saves the registry as it leaves."""
    _run(*in_sandbox(prefix, "sh", "-c", 'wine "$@" && wineserver --wait', "sh", *argv))


def _run(*command):
    done = subprocess.run(command, input="", capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
