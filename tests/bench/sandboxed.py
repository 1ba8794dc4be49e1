"""For a measure that runs other people's programs."""

import subprocess
import sys

from tests.support.clients.plugin import CLIENTS, REPOSITORY


def run(module, *folders):
    """Run the module again where it has only loopback and a throw-away home. The folders' programs are on its PATH."""
    shared = [word for folder in (REPOSITORY, sys.prefix, CLIENTS, *folders) for word in ("--ro", folder)]
    command = ["env", "-C", REPOSITORY, sys.executable, "-m", module, *sys.argv[1:]]
    return subprocess.run([CLIENTS / "sandbox", *shared, "--", *command]).returncode
