"""What a release wrote into a person's home, kept so that the upgrade from it can be tested without its code.

python -m tests.support.faults.wiring [PYTHON]      the Python that has that release installed; by default this one
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import isolation
from tests.support.installing.machine import Machine, give_manager
from tests.support.servers import git, new_repository

KEPT = Path(__file__).parents[2] / "faults" / "wirings"
# Of our own home. Its database has a fixture of its own.
FROM_THE_HOME = ("hook.py", "address", "token", "human-token", "config.toml")


def prepare(machine):
    """As it is before any install."""
    machine.furnish()
    give_manager(machine, "systemctl")
    (machine.programs / "git").symlink_to(isolation.need("git"))
    git(machine.user, "config", "--global", "init.defaultBranch", "main")


def lay(kept, machine):
    """Makes this machine one that the release has wired."""
    for name, (mode, text) in json.loads(gzip.decompress(kept.read_bytes())).items():
        for mark, value in _particulars(machine, sys.executable).items():
            text = text.replace(mark, value)
        (file := machine.user / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(text)
        file.chmod(mode)


def _particulars(machine, python):
    plain = str(Path(python).with_name("python"))
    return {"<<python>>": plain, "<<root>>": str(machine.user.parent), "<<port>>": str(machine.port)}


def keep(python):
    def run(*arguments):
        command = [python, "-I", "-m", "meatproxy_site", *arguments]
        return subprocess.check_output(command, env=machine.env, cwd=repository, text=True)

    folders = isolation.private_folders(Path(tempfile.mkdtemp(dir=isolation.ROOT)))
    os.environ.update(folders)
    prepare(machine := Machine(Path(folders["HOME"])))
    repository = new_repository(machine.user.parent / "ember")
    try:
        run("install", "--dialogs")
        run("review", "--global")
    finally:
        machine.switch_off()
    found = {}
    for name in sorted([*machine.files(), *(f"{machine.home.name}/{name}" for name in FROM_THE_HOME)]):
        text = (machine.user / name).read_text()
        for mark, value in _particulars(machine, python).items():
            text = text.replace(value, mark)
        found[name] = [(machine.user / name).stat().st_mode & 0o777, text]
    version = run("--version").split()[-1]
    (KEPT / f"{version}.json.gz").write_bytes(gzip.compress(json.dumps(found, indent=1).encode(), mtime=0))


if __name__ == "__main__":
    keep(*sys.argv[1:] or [sys.executable])
