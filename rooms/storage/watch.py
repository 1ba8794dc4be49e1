"""The server's watch on its SQLite file. SQLite itself goes on writing to one that was deleted, replaced or damaged."""

import logging
import os
import secrets
import sqlite3
import struct
import threading
from contextlib import closing, suppress
from pathlib import Path

from rooms.home import faults
from rooms.home.faults import Unavailable
from rooms.storage import damage

logger = logging.getLogger(__name__)

# Reading every page of such a file takes under a tenth of a second. A larger one is read once the server is up.
CHECKED_FIRST_BYTES = 16 * 1024 * 1024
# Of the file's header: its magic words, page size, journal mode, pages, schema's version and `user_version`.
HEADER = struct.Struct(">16sHB9xI8xI16xI")
MAGIC = b"SQLite format 3\0"
WAL_MODE = 2
RESTART = "run `meat-proxy install`, which restarts the server"


class Watch:
    def __init__(self, file: Path) -> None:
        self.file, self.log = file, Path(f"{file}-wal")
        self._lock = threading.RLock()
        self._damage = self._damaged_version = ""
        self._is_checked = not file.exists() or file.stat().st_size <= CHECKED_FIRST_BYTES
        self._is_log_saved = self._is_overwritten = False
        damage.refuse_if_found(file, thorough=self._is_checked)

        # While these are open, no other connection is the last, which on closing would move the log into the file.
        self._writer = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
        self._writer.executescript("PRAGMA journal_mode=WAL; PRAGMA fullfsync=ON")
        self._reader = damage.read_only(file)
        self._reader.execute("BEGIN")  # Until this ends, what is written stays in the log, and the file is untouched.
        last_stamp = self._reader.execute("PRAGMA user_version").fetchone()[0]
        if self._is_checked:
            self._reader.rollback()

        # Never closed before the connections: that would drop this process's locks on the file.
        self._raw = file.open("rb", buffering=0)
        # Each run stamps the file. The stamp reaches it through the log, so it passes through these in order.
        self._stamps = [self._header()[-1], last_stamp, secrets.randbits(31)]
        self._file_stat, self._log_stat = file.stat(), self.log.stat()
        self._progress, self._size = (0, 0, 0), 0

    def stamp(self) -> None:
        self._writer.execute(f"PRAGMA user_version = {self._stamps[-1]}")

    def check_every_page(self) -> None:
        if not self._is_checked:
            found = damage.find(self.file)
            with self._lock, suppress(sqlite3.ProgrammingError):  # The server may have stopped meanwhile.
                if found:
                    self.found_damage(found)
                self._is_checked = True
                self._reader.rollback()

    def found_damage(self, found: str, version: str = "") -> None:
        with self._lock, suppress(OSError):
            if not self._damage:
                logger.error("The database is damaged: %s", found)
            self._damage, self._damaged_version = found, version or damage.version_of(self.file)
            damage.note(self.file, self._damaged_version, found)

    def fault(self) -> Unavailable | None:
        """Cheap enough to ask before and after each use of the database."""
        with self._lock:
            if not _is_at(self.file, self._file_stat) or not _is_at(self.log, self._log_stat):
                return self._fault_of_lost_file()
            self._is_log_saved = False
            if not self._is_overwritten:
                self._read_header()
            if self._is_overwritten:
                return self._fault_of_lost_file()
            if self._damage and self._damaged_version != damage.version_of(self.file):
                self._damaged_version, self._damage = damage.version_of(self.file), damage.find(self.file)
            if not self._damage and (found := damage.noted(self.file)):
                self.found_damage(found)
            return faults.of_damage(self.file, self._damage) if self._damage else None

    def close(self) -> None:
        """After every other connection. The log moves into the file only if that is known to be sound."""
        with self._lock:
            is_sound = not self.fault() and self._is_checked
            for connection in (self._reader, self._writer) if is_sound else (self._writer, self._reader):
                connection.close()

    def _header(self) -> tuple[bytes, int, int, int, int, int]:
        self._raw.seek(0)
        return HEADER.unpack(self._raw.read(HEADER.size).ljust(HEADER.size, b"\0"))

    def _read_header(self) -> None:
        """`cp` over the file keeps its inode. But left to SQLite, a file only moves forward."""
        version = damage.version_of(self._raw.fileno())
        magic, page_size, mode, pages, schema, stamp = self._header()
        size = os.fstat(self._raw.fileno()).st_size
        rank = max((place for place, known in enumerate(self._stamps) if known == stamp), default=-1)
        if size < min(self._size, pages * page_size) or size < damage.SMALLEST_PAGE or size % damage.SMALLEST_PAGE:
            self.found_damage(f"it was cut to {size:,} bytes", version)
        elif magic != MAGIC:
            self.found_damage("its header was overwritten", version)
        elif (rank, schema, pages) < self._progress or mode != WAL_MODE:
            self._is_overwritten = True
        else:
            self._progress, self._size = (rank, schema, pages), size

    def _fault_of_lost_file(self) -> Unavailable:
        if not self._is_log_saved:
            self._is_log_saved = True
            try:
                self._save_log()
            except (OSError, sqlite3.Error) as error:
                logger.error("Could not save the database's log: %s", error)
        is_deleted = not os.fstat(self._raw.fileno()).st_nlink
        how, kept = "deleted" if is_deleted else "moved", f"What it held is in {self._rescue.name} beside it. "
        if not os.path.isdir(self.file.parent):  # noqa: PTH112 - Path's raises if it may not look
            what = f"the home {self.file.parent} was {how}"
        elif not os.path.exists(self.file):  # noqa: PTH110
            what = f"{self.file} was {how}"
        elif _is_at(self.file, self._file_stat) and not self._is_overwritten:
            return Unavailable(f"{self.log} was removed under the running server", f"Nothing was lost: {RESTART}.")
        else:
            what = f"{self.file} was replaced"
        back = "Move it back, or to go on" if not (is_deleted or self._is_overwritten) else "To go on"
        remedy = f"{kept * (is_deleted and os.path.exists(self._rescue))}{back} with what is there now, {RESTART}."  # noqa: PTH110
        return Unavailable(f"{what} under the running server", remedy)

    def _save_log(self) -> None:
        """The newest messages are only in the log, and left where it is, that would damage the next file there."""
        logger.error("The database was deleted, moved or replaced")
        if self._is_overwritten or (self._damage and not _is_at(self.file, self._file_stat)):
            damage.forget(self.file)  # Seen halfway, the copying looked like damage.
            if _is_at(self.log, self._log_stat):
                self.log.replace(f"{self.file}.replaced-log")
                Path(f"{self.file}-shm").unlink(missing_ok=True)
            return
        self._reader.rollback()
        self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        # A move to another disk is a copy, made without the log, and a deletion.
        if not os.fstat(self._raw.fileno()).st_nlink and _is_at(self.log, self._log_stat):
            with closing(sqlite3.connect(self._rescue)) as copy:
                self._writer.backup(copy)

    @property
    def _rescue(self) -> Path:
        return Path(f"{self.file}.deleted-{self._stamps[-1]:08x}.bak")


def _is_at(path: Path, own: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), own)
    except OSError:
        return False


# Only a server on SQLite has one.
_watch: Watch | None = None


def start(file: Path) -> None:
    global _watch
    is_new = not file.exists()
    try:
        if is_new:
            with suppress(FileNotFoundError):  # SQLite would delete it, with the newest messages of a moved file.
                Path(f"{file}-wal").replace(f"{file}.replaced-log")
        _watch = Watch(file)
    except (sqlite3.Error, OSError) as error:
        if is_new:
            file.unlink(missing_ok=True)  # Left empty, as on a full disk, it would next be taken for damaged.
        raise faults.of_error(error) from None


def stamp() -> None:
    """Once the database is known to be of this version, since one that is refused must stay as it is."""
    try:
        if _watch:
            _watch.stamp()
    except sqlite3.Error as error:
        raise explain(error) from None


def check_in_background() -> None:
    if _watch:
        threading.Thread(target=_watch.check_every_page, name="check the database", daemon=True).start()


def fault() -> Unavailable | None:
    return _watch.fault() if _watch else None


def refuse_if_faulty() -> None:
    if found := fault():
        raise found


def explain(error: Exception) -> Unavailable:
    """What an error from the database means. After one that shows damage, nothing more is written."""
    if _watch and not _watch.fault() and (found := damage.shown_by(error)):
        _watch.found_damage(found)
    return fault() or faults.of_error(error)


def stop() -> None:
    global _watch
    if _watch:
        _watch.close()
    _watch = None
