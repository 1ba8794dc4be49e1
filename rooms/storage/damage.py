"""Finding damage in a SQLite file without writing to it.

What is found is noted beside the file, so that the server, `status` and `recover` agree on it.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from rooms.home import faults
from rooms.home.refused import Refused

# SQLite takes a shorter file for a new one, and then deletes its log.
SMALLEST_PAGE = 512
SIGNS = ("malformed", "not a database", "Could not decode to UTF-8", "unsupported file format", "vtable constructor")


def read_only(file: Path) -> sqlite3.Connection:
    """Unlike any other connection, it does not move the log into the file when it closes."""
    return sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, isolation_level=None, check_same_thread=False)


def shown_by(error: Exception) -> str:
    """The damage that this error stands for, if any."""
    if isinstance(error, UnicodeDecodeError) or "Could not decode" in str(error):
        return "some text in it is garbled"  # The error would quote it.
    return str(error)[:200] if any(sign in str(error) for sign in SIGNS) else ""


def find(file: Path, *, thorough: bool = True) -> str:
    """Empty if it is sound. A thorough look reads every page; any other takes no time."""
    if not file.is_file():
        return ""
    version = version_of(file)
    if found := noted(file) or _look(file, thorough or _note_of(file).exists()):
        note(file, version, found)
    else:
        forget(file)
    return found


def refuse_if_found(file: Path, *, thorough: bool = True) -> None:
    if found := find(file, thorough=thorough):
        raise Refused(
            f"cannot open the database {file}: it is damaged ({found}), and is left untouched. {faults.RECOVER}"
        )


def _look(file: Path, thorough: bool) -> str:
    if (size := file.stat().st_size) < SMALLEST_PAGE:
        return f"it was cut to {size} bytes"
    try:
        with closing(read_only(file)) as database:
            database.execute("SELECT count(*) FROM sqlite_master")
            if lacking := -size % database.execute("PRAGMA page_size").fetchone()[0]:
                return f"it was cut short, and its last page lacks {lacking:,} bytes"
            verdict = database.execute("PRAGMA quick_check(1)").fetchone()[0] if thorough else "ok"
    except (sqlite3.Error, UnicodeDecodeError) as error:
        return shown_by(error)  # A full disk or a lock is for whoever writes to report.
    # SQLite 3.44 cannot check a search index without writing.
    return "" if verdict == "ok" or "readonly" in verdict else str(verdict).splitlines()[-1][:200]


def note(file: Path, version: str, found: str) -> None:
    """The version is from before the look, since a file that is being copied over looks damaged only meanwhile."""
    with suppress(OSError):
        if noted(file) != found:
            _note_of(file).write_text(f"{version}\n{found}", encoding="utf-8")


def noted(file: Path) -> str:
    """It holds until the file changes, as when a copy is put in its place."""
    with suppress(OSError, ValueError):
        version, _, found = _note_of(file).read_text(encoding="utf-8").partition("\n")
        return found if version == version_of(file) else ""
    return ""


def forget(file: Path) -> None:
    with suppress(OSError):
        _note_of(file).unlink()


def version_of(file: Path | int) -> str:
    facts = os.stat(file)  # noqa: PTH116 - it may be a descriptor
    return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"


def _note_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.damage")
