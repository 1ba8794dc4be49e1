"""`python -m tests.wine [PYTEST ARGUMENTS]` runs the journey, and `python -m tests.wine run PROGRAM...` one program."""

import compileall
import os
import subprocess
import sys
from pathlib import Path

from tests.wine import machine, prefix

PACKAGES = ("rooms", "claims", "secrets_gate", "bridge", "meatproxy_site")
# They would write to the checkout.
UNUSED_PLUGINS = ("-p", "no:cacheprovider", "-p", "no:hypothesispytest")


def main(arguments):
    if arguments[:1] == ["inside"]:
        with machine.booted():
            done = machine.run(*arguments[1:])
        print(done.stdout + done.stderr, end="")
        return done.returncode
    if lacks := prefix.missing():
        return "\n".join(lacks)
    if not (built := Path(os.environ.get("PYTEST_WINE_PREFIX", ""))).name:
        prefix.build(built := machine.CHECKOUT / ".venv" / "wine")
    for package in PACKAGES:  # The sandbox cannot write to the checkout.
        compileall.compile_dir(machine.CHECKOUT / package, quiet=1)
    if arguments[:1] == ["run"]:
        command = ["tests.wine", "inside", *arguments[1:]]
    else:
        command = ["pytest", "tests/wine/journey.py", "--noconftest", *UNUSED_PLUGINS, *arguments]
    with prefix.copy_of(built) as copy:
        return subprocess.call(machine.in_sandbox(copy, sys.executable, "-m", *command))


sys.exit(main(sys.argv[1:]))
