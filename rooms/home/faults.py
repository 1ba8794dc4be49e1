"""Why the database cannot be used, in words that name the cause."""

import errno
import os
from pathlib import Path

from rooms.home.config import config
from rooms.home.refused import Refused

UNUSABLE = "the database cannot be used just now"
RECOVER = "Run `meat-proxy recover`, which saves what can be read."
MAKE_SPACE = "Make some free disk space, and try again."
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)
# More than the largest message takes, with its indexes.
TRIAL_BYTES = 256 * 1024


class Unavailable(Refused):
    """The database is locked, full, damaged, gone or out of reach."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{UNUSABLE} ({cause}). {remedy}")
        self.cause, self.remedy = cause, remedy


def of_damage(file: Path, damage: str) -> Unavailable:
    return Unavailable(f"{file} is damaged, and is left untouched: {damage}", RECOVER)


def of_error(error: Exception) -> Unavailable:
    """For an error that is not damage."""
    cause = str(error).strip().partition("\n")[0]
    if config().database_url:
        return Unavailable(cause, "Try again. If it lasts, check that PostgreSQL is running and has free disk space.")
    if "locked" in cause:
        return Unavailable(cause, "Nothing was lost. Try again, or close the program that holds its lock.")
    if "disk is full" in cause:
        return of_full_disk()
    return of_disk() or Unavailable(cause, f"Try again. If it lasts, check the disk that holds {config().home}.")


def of_full_disk() -> Unavailable:
    return Unavailable(f"the disk that holds {config().home} is full", MAKE_SPACE)


def refuse_if_disk_is_full(error: OSError) -> None:
    if error.errno in NO_SPACE:
        raise Refused(f"the disk that holds {error.filename or config().home} is full. {MAKE_SPACE}") from None


def of_disk() -> Unavailable | None:
    """Found by writing, because a count of free bytes says nothing of quotas, inodes or a read-only mount."""
    import tempfile  # Here, or every shell verb would take a tenth longer to start.

    try:
        with tempfile.TemporaryFile(dir=config().home) as trial:
            trial.write(os.urandom(TRIAL_BYTES))  # Zeros would be compressed away.
    except OSError as error:
        if error.errno in NO_SPACE:
            return of_full_disk()
        return Unavailable(f"nothing can be written to {config().home}: {error.strerror}", "Check it and its disk.")
    return None
