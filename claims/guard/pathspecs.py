"""Naming files to git."""

from collections.abc import Collection
from pathlib import Path

from rooms.repositories import volumes
from rooms.repositories.volumes import Folding


def exactly(paths: Collection[str | Path]) -> list[str]:
    """Pathspecs for these paths of one checkout. Git matches letter case even where the volume does not."""
    if not (paths and volumes.folding_at(next(iter(paths))) & Folding.CASE):
        return [f":(literal){path}" for path in paths]
    # Its index may spell a name otherwise than the disk does, and `icase` knows only ASCII.
    listed = (path.parent / volumes.listed_name(str(path.parent), path.name) for path in map(Path, paths))
    return [f":(literal,icase){path}" for path in listed]
