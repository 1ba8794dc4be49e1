"""Reads a shell command, without running it, for what it would plainly do to claimed paths.

What cannot be understood has no effect here: a false denial costs more than a miss.
"""

import logging
from collections.abc import Iterable
from pathlib import Path

from claims.disk import Disk
from claims.shell.effects import Effects
from claims.shell.script import Shell
from claims.shell.view import TooMuch, View

log = logging.getLogger(__name__)


def effects_of(command: str, cwd: Path | None, claimed: Iterable[Path], disk: Disk) -> Effects:
    """Never raises. Where a command works through a whole folder, only the `claimed` paths in it are listed."""
    effects = Effects()
    try:
        Shell(View(disk, claimed), effects, cwd).run_script(command)
    except (TooMuch, RecursionError):
        return Effects(opaque=True)
    except Exception:
        log.exception("A shell command could not be read, so it was allowed")
        return Effects(opaque=True)
    return effects
