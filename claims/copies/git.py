"""What git already holds, and so needs no copy."""

import hashlib
from collections.abc import Collection
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from claims.claimed import ClaimedPaths
from claims.guard.pathspecs import exactly
from rooms.repositories.git import printed_by
from rooms.repositories.volumes import folded

# No hook waits this out. Past it, files are taken to be uncommitted.
TIMEOUT_S = 30
# With more names, git is quicker to report on the whole checkout, and a command line may not hold them.
MAX_PATHSPECS = 50


class Status(NamedTuple):
    uncommitted: ClaimedPaths
    ignored: ClaimedPaths


def status(top: Path, paths: Collection[str]) -> Status:
    """Outside a repository, or if git fails, everything is uncommitted."""
    arguments = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "-uall", "--ignored=matching"]
    printed = printed_by(top, [*arguments, "--", *_pathspecs(paths)], TIMEOUT_S)
    if printed is None:
        return Status(ClaimedPaths([top]), ClaimedPaths([]))
    entries = [(entry.startswith("!!"), str(top / entry[3:])) for entry in printed.split("\0") if entry]
    return Status(
        ClaimedPaths(path for is_ignored, path in entries if not is_ignored),
        ClaimedPaths(path for is_ignored, path in entries if is_ignored),
    )


def committed(top: Path, paths: Collection[str], since: datetime) -> set[tuple[str, str]]:
    """Each path, folded, with the blob ids that it has in HEAD, or was given by a commit on a branch since then."""
    start = int((since - timedelta(seconds=1)).timestamp())
    log = ["log", "HEAD", "--branches", f"--since=@{start}", "--format=", "--raw", "--no-abbrev", "--no-renames"]
    recent = (printed_by(top, [*log, "-z", "--", *_pathspecs(paths)], TIMEOUT_S) or "").split("\0")
    found = {(name, facts.split()[-2]) for facts, name in zip(recent[::2], recent[1::2], strict=False)}
    # `ls-tree` cannot disregard letter case, so there it lists everything.
    named = [spec for spec in _pathspecs(paths) if spec.startswith(":(literal)")]
    head = printed_by(top, ["ls-tree", "-rz", "HEAD", "--", *named], TIMEOUT_S) or ""
    entries = (entry.partition("\t") for entry in head.split("\0") if entry)
    found |= {(name, facts.split()[-1]) for facts, _, name in entries}
    return {(folded(str(top / name)), blob) for name, blob in found}


def blob_id(data: bytes) -> str:
    """Where git's own differs, as after a filter, the content only seems uncommitted."""
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _pathspecs(paths: Collection[str]) -> list[str]:
    return exactly(paths) if len(paths) <= MAX_PATHSPECS else []
