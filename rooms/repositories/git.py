"""Running git."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

TOO_SLOW = "git did not answer in time"
# Enough of git's complaint to tell what it is about.
COMPLAINT_LENGTH = 200


class NoAnswer(Exception):
    """Git could not be asked. The text says why."""


class Outcome(NamedTuple):
    printed: str
    # Why it failed, or nothing if it did not.
    complaint: str


def run(
    folder: Path | str,
    arguments: Sequence[str],
    *,
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
    given: str = "",
) -> Outcome:
    """By default with this process's variables, so that it acts as the person's own git would."""
    done = execute(folder, arguments, environment, timeout, os.fsencode(given))
    if done.returncode:
        return Outcome("", done.stderr.decode(errors="replace").strip() or str(done.returncode))
    return Outcome(os.fsdecode(done.stdout), "")


def execute(
    folder: Path | str,
    arguments: Sequence[str],
    environment: Mapping[str, str] | None,
    timeout: float | None,
    given: bytes,
) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", str(folder), *arguments]
    try:
        return subprocess.run(command, env=environment, input=given, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise NoAnswer(TOO_SLOW) from None
    except (OSError, ValueError) as error:
        raise NoAnswer(f"git could not be run ({error})") from None


def plain_environment() -> dict[str, str]:
    """No variable points git elsewhere, and a partial clone fetches nothing that it lacks."""
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return own | {"LC_ALL": "C", "GIT_ALLOW_PROTOCOL": ""}


def look(folder: Path, arguments: Sequence[str], timeout: float, given: str = "") -> Outcome:
    """A read-only command. It takes no lock, so nobody's git has to wait, and no variable points it elsewhere."""
    if timeout <= 0:
        raise NoAnswer(TOO_SLOW)
    arguments = ["--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]
    printed, complaint = run(folder, arguments, environment=plain_environment(), timeout=timeout, given=given)
    return Outcome(printed, complaint and f"git failed ({complaint.splitlines()[0][:COMPLAINT_LENGTH]})")


def printed_by(folder: Path, arguments: Sequence[str], timeout: float, given: str = "") -> str | None:
    """What a read-only command prints, or None if it fails in any way."""
    try:
        printed, complaint = look(folder, arguments, timeout, given)
    except NoAnswer:
        return None
    return None if complaint else printed
