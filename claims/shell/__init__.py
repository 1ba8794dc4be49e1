"""Reads a shell command, without running it, for what it would plainly do to claimed paths."""

import logging
from collections.abc import Iterable
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard.disk import Disk
from claims.shell import doubts, languages
from claims.shell.effects import Earlier, Effects
from claims.shell.languages import Language
from claims.shell.powershell.script import run_script
from claims.shell.powershell.syntax import NotParsed
from claims.shell.script import Shell
from claims.shell.view import TooMuch, View
from rooms.repositories.git import NoAnswer

log = logging.getLogger(__name__)


def effects_of(
    command: str, cwd: Path | None, claimed: Iterable[Path], disk: Disk, language: Language | None = None
) -> Effects:
    """Where a command works through a whole folder, only the `claimed` paths in it are listed.

    If the reading is cut short, what it has found stands, and the rest is in doubt.
    """
    effects, held = Effects(), ClaimedPaths.of(claimed)
    command = command.encode(errors="replace").decode()
    try:
        view = View(disk, held)
        for each in languages.of(command, language, cwd, view):
            shell = Shell(view, effects, Earlier(), cwd=cwd)
            if each is Language.BASH:
                shell.run_to_exit(command)
            else:
                run_script(shell.call([]), command)
    except (TooMuch, RecursionError):
        reason = "it is too long, or goes through too many files, to be read in time"
    except NotParsed:
        reason = "its PowerShell could not be parsed"
    except NoAnswer as error:
        reason = str(error)
    except Exception:
        log.exception("A shell command could not be read")
        reason = doubts.FAULT
    else:
        return effects
    effects.opaque, effects.doubt = True, doubts.about(command, cwd, held, disk, reason)
    return effects
