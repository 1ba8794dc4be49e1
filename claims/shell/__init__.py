"""Reads a shell command, without running it, for what it would plainly do to claimed paths."""

import logging
from collections.abc import Iterable
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard.disk import Disk
from claims.shell import doubts
from claims.shell.effects import Earlier, Effects
from claims.shell.script import Shell
from claims.shell.view import TooMuch, View
from rooms.repositories.git import NoAnswer

log = logging.getLogger(__name__)


def effects_of(command: str, cwd: Path | None, claimed: Iterable[Path], disk: Disk) -> Effects:
    """Where a command works through a whole folder, only the `claimed` paths in it are listed.

    If the reading is cut short, what it has found stands, and the rest is in doubt.
    """
    effects, held = Effects(), ClaimedPaths.of(claimed)
    command = command.encode(errors="replace").decode()
    try:
        Shell(View(disk, held), effects, Earlier(), cwd=cwd).run_to_exit(command)
    except (TooMuch, RecursionError):
        reason = "it is too long, or goes through too many files, to be read in time"
    except NoAnswer as error:
        reason = str(error)
    except Exception:
        log.exception("A shell command could not be read")
        reason = doubts.FAULT
    else:
        return effects
    effects.opaque, effects.doubt = True, doubts.about(command, cwd, held, disk, reason)
    return effects
