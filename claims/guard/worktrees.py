"""The warning that another worktree has changed the same file. It outlasts the claim and the commit, until a merge."""

import asyncio
import os
import time
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from claims import leases, paths, wording
from claims.guard import memory
from claims.guard.calls import ToolCall
from claims.paths import Place
from rooms.core.database import in_database
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import workplaces
from rooms.members.workplaces import Neighbour
from rooms.models import Room
from rooms.repositories import checkouts
from rooms.repositories.diffs import reading
from rooms.repositories.diffs.shadow import Unreadable
from rooms.repositories.volumes import folded

# A hook gives up after 1.6 s. A look that takes longer goes on, and serves the next edit.
BEFORE_AN_EDIT_S, WITH_A_CLAIM_S = 0.7, 5
# A file's time comes from a coarser clock than this process's.
CLOCK_SLACK_S = 0.05
# A file's time does not show everything, such as that an agent has joined from there.
TRUSTED_S = 120
# Pairs of worktrees.
REMEMBERED = 200


class Look(NamedTuple):
    at: float
    changed: frozenset[str]


# What the second checkout had changed that the first has not got.
_looks: OrderedDict[tuple[str, str], Look] = OrderedDict()
_looking: dict[tuple[str, str], asyncio.Task[None]] = {}
_warned = memory.Said()


def edited_by(call: ToolCall) -> list[Place]:
    with suppress(Refused):  # No file can have such a path.
        found = (checkouts.real_path(path, call.cwd) for path in call.edited[: limits.PAGE])
        return [paths.place(path, checkouts.locate(path)) for path in found]
    return []


def has_several(place: Place) -> bool:
    return not place.machine and bool(place.repository) and checkouts.has_worktrees(Path(place.repository))


async def before_edit(session_id: str, places: Sequence[Place]) -> list[str]:
    """A chat hears once of each file in each other worktree."""
    return await _warnings(places, BEFORE_AN_EDIT_S, session_id)


async def with_claim(places: Sequence[Place]) -> list[str]:
    return await _warnings(places, WITH_A_CLAIM_S, None)


async def _warnings(places: Sequence[Place], patience: float, session_id: str | None) -> list[str]:
    if not (first := next(filter(has_several, places), None)):
        return []
    places = [place for place in places if place.checkout == first.checkout]
    own, wanted = places[0].checkout, [_relative(place) for place in places]

    def unsaid(other: str, files: Iterable[str]) -> list[str]:
        return [file for file in files if (session_id, other, file) not in _warned]

    def in_question() -> list[str]:
        others = (str(root) for root in checkouts.roots_of(Path(places[0].repository)) if str(root) != own)
        return [other for other in others if not _is_known_untouched(own, other, unsaid(other, wanted))]

    if not (doubted := await asyncio.to_thread(in_question)):
        return []
    neighbours, claimed = await in_database(_neighbours, places)
    if looks := [_look(own, other, neighbours.get(other)) for other in doubted]:
        await asyncio.wait(looks, timeout=patience)
    said = []
    for other in doubted:
        look = _looks.get((own, other))
        files = sorted(unsaid(other, _among(look.changed, wanted))) if look and other in neighbours else []
        # A claim on the file has its own warning.
        files = [file for file in files if not _among([file], claimed.get(other, []))]
        if files:
            said.append(wording.changed_elsewhere(neighbours[other], files))
            for file in files if session_id else ():
                _warned.is_first((session_id, other, file))
    return said[: wording.MAX_DESCRIBED]


def _neighbours(places: Sequence[Place]) -> tuple[dict[str, Neighbour], dict[str, list[str]]]:
    """By checkout: who works there, and which of these files it has claimed."""
    room = Room.objects.filter(repository=places[0].repository).first()
    found = {each.place.checkout: each for each in workplaces.beside(room, places[0].checkout)} if room else {}
    claimed: dict[str, list[str]] = {}
    for claim in leases.twins(leases.near(places), places) if found else ():
        claimed.setdefault(claim.checkout, []).append(_relative(claim.place))
    return found, claimed


def _look(own: str, other: str, neighbour: Neighbour | None) -> asyncio.Task[None]:
    async def look() -> None:
        at, changed = time.time() - CLOCK_SLACK_S, []
        with suppress(Unreadable):
            if neighbour:
                changed = await asyncio.to_thread(reading.changed_paths, Path(other), neighbour.place.base, Path(own))
        _looks[own, other] = Look(at, frozenset(changed))
        if len(_looks) > REMEMBERED:
            _looks.popitem(last=False)

    if (own, other) not in _looking:
        _looking[own, other] = asyncio.create_task(look())
        _looking[own, other].add_done_callback(lambda _: _looking.pop((own, other)))
    return _looking[own, other]


def _is_known_untouched(own: str, other: str, files: list[str]) -> bool:
    """They were unchanged at the last look, and have not been written since. This spares most edits a run of git."""
    if not (look := _looks.get((own, other))) or look.at < time.time() - TRUSTED_S:
        return not files
    return not _among(look.changed, files) and all(_last_touched(Path(other, file)) < look.at for file in files)


def _last_touched(file: Path) -> float:
    """For one that is missing, that is when its folder last changed. A folder's time says nothing of its files."""
    if os.path.isdir(file):  # noqa: PTH112 - Path's raises on a long name
        return time.time()
    for path in (file, *file.parents):
        with suppress(OSError):
            facts = path.lstat()
            return max(facts.st_ctime, facts.st_mtime)
    return time.time()


def _among(files: Iterable[str], named: Sequence[str]) -> list[str]:
    """The files that are named, or in a folder that is. The empty name is the whole checkout.

    In any spelling: once merged, two of them are one file on most people's volumes.
    """
    folders = tuple(folded(f"{name}/") if name else "" for name in named)
    return [file for file in files if folded(f"{file}/").startswith(folders)]


def _relative(place: Place) -> str:
    return place.in_checkout.replace(os.sep, "/").lstrip("/")
