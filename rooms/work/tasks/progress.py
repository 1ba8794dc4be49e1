"""How far a task's work has got on the disk. The database says where to look, and git is then run in a thread."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from django.db.models import QuerySet

from rooms.core.database import store, write
from rooms.mail import lines
from rooms.members import agents, workplaces
from rooms.members.workplaces import Workplace
from rooms.models import Agent, Task, TaskEvent
from rooms.repositories.diffs import merging, reading
from rooms.repositories.diffs.reading import Diff
from rooms.repositories.diffs.shadow import Unreadable

# Of a task that has passed through more checkouts, the latest are enough to go on from.
PLACES_SHOWN = 3
# `changes` lists them all.
FILES_SHOWN, NAME_LENGTH = 40, 120

# By its quoted path, since a name need not be text: what tells a file's content from any other.
Snapshot = dict[str, str]


class Work(NamedTuple):
    """A task's files in one checkout. Its methods run git."""

    place: Workplace
    own_paths: list[str]
    # Those of other tasks in the same checkout.
    others_paths: list[str]
    # Other workers edit there too, so only its own paths can be laid to it.
    is_shared: bool
    # Once it is accepted, its files are these, whatever else is done in the checkout.
    accepted_paths: frozenset[str] | None = None

    def changed(self) -> list[str]:
        return list(filter(self.has, self.place.changed_paths()))

    def diff(self, *, to_apply: bool = False) -> Diff:
        return self.place.diff(to_apply=to_apply).only(self.has)

    def has(self, path: str) -> bool:
        if self.accepted_paths is not None:
            return path in self.accepted_paths
        return _covers(self.own_paths, path) or not _covers(self.others_paths, path)

    def how_to_commit(self, message: str) -> str:
        """A warning of what a merge would miss, or nothing."""
        with suppress(Unreadable):
            return merging.how_to_commit(self.place.root, self.place.base, message, self.has)
        return ""

    def account(self) -> list[str]:
        """For the pack."""
        place = self.place
        facts = (place.machine and f"on {place.machine}", place.branch and f"branch {place.branch}")
        where = ", ".join(filter(None, (_shown(place.checkout), *facts, place.base.commit and f"base {place.base}")))
        try:
            changed = self.changed()
        except Unreadable as error:
            return [f"Checkout: {where}.", f"  Its changes cannot be read: {error.reason}"]
        earlier = set(filter(self._was_there_before, changed))
        own = _listed(path for path in changed if path not in earlier) or "nothing"
        left_over = [f"  Uncommitted from before it was taken: {_listed(sorted(earlier))}."] if earlier else []
        return [f"Checkout: {where}.", f"  Changed so far: {own}.", *left_over]

    def _was_there_before(self, path: str) -> bool:
        with suppress(OSError):
            return not _covers(self.own_paths, path) and (self.place.root / path).lstat().st_ctime < self.place.base.at
        return False

    def snapshot(self) -> Snapshot | None:
        """None if the files cannot be read."""
        with suppress(Unreadable):
            return {_quoted(path): _content(self.place.root, path) for path in self.changed()[: reading.MAX_FILES]}
        return None

    def since(self, submitted: Snapshot | None) -> str:
        """A sentence on what differs from the snapshot, or nothing. Committing or merging is no change."""
        if submitted is None:
            return "Whether it has changed since cannot be seen from here." if self.place.machine else ""
        try:
            before = {_unquoted(path): content for path, content in submitted.items()}
            paths = {*before, *self.changed()[: reading.MAX_FILES]}
            if self.is_shared and self.own_paths:
                paths = {path for path in paths if _covers(self.own_paths, path)}
            differ = sorted(path for path in paths if _content(self.place.root, path) != before.get(path))
        except Unreadable as error:
            return f"Whether it has changed since cannot be seen: {error.reason}"
        return f"The work has changed since it was submitted: {_listed(differ)}." if differ else ""


def latest_place(task: Task) -> Workplace:
    """Whoever took it last may have gone on in a worktree since. Call it before the write lock."""
    place = Workplace.parse(task.workplace)
    take = _takes(task).last() if task.status in (Task.Status.OPEN, Task.Status.TAKEN) else None
    return place.following(take.agent) if take and take.agent else place


def place_for(agent: Agent, task: Task) -> tuple[Workplace, bool]:
    """Where the agent is to work on it, and whether that is new to the task. In the same checkout, the base stays."""
    now, before = workplaces.of(agent), latest_place(task)
    if before != Workplace.parse(task.workplace) and (take := _takes(task).last()):
        with write():
            store(take, workplace=before)
    if task.workplace and (now.machine, now.checkout) == (before.machine, before.checkout):
        return now._replace(base=before.base), False
    return now, True


def work_in(place: Workplace, task: Task) -> Work:
    here = task.room.tasks.exclude(pk=task.pk).filter(workplace__0=place.checkout).values_list("paths", flat=True)
    beside = [*here.filter(finished_at=None), *here.filter(finished_at__gt=task.created_at)]
    workers = agents.in_room(task.room_id).filter(machine=place.machine, checkout=place.checkout)
    others = workers.exclude(pk__in=[pk for pk in (task.owner_id, task.lead_id, task.reviewer_id) if pk])
    return Work(place, task.paths, [path for paths in beside for path in paths], others.exists())


def reviewed_work(task: Task) -> Work:
    """What its Changes show. Its owner may have gone on to other work in the same checkout."""
    work = work_in(latest_place(task), task)
    if task.status == Task.Status.DONE and task.submitted is not None and len(task.submitted) < reading.MAX_FILES:
        return work._replace(accepted_paths=frozenset(map(_unquoted, task.submitted)))
    return work


def submitted_work(task: Task) -> Work:
    return work_in(Workplace.parse(task.workplace), task)


def everywhere(task: Task) -> list[Work]:
    """Each checkout that it has been worked on in, the latest last."""
    earlier = [Workplace.parse(take.workplace) for take in _takes(task)][:-1]
    by_checkout: dict[tuple[str, str], Workplace] = {}
    for place in (*earlier, latest_place(task)):
        by_checkout.pop((place.machine, place.checkout), None)
        by_checkout[place.machine, place.checkout] = place
    return [work_in(place, task) for place in by_checkout.values() if place.checkout][-PLACES_SHOWN:]


def _takes(task: Task) -> QuerySet[TaskEvent]:
    return task.events.filter(action=TaskEvent.Action.TAKE).select_related("agent__chat").order_by("pk")


def _covers(claimed: Iterable[str], path: str) -> bool:
    return any(map(PurePosixPath(path).is_relative_to, claimed))


def _content(root: Path, path: str) -> str:
    """It follows no link, and does not read what is huge."""
    if (size := reading.size_of(root, path)) is None:
        return "none"
    file = root / path
    try:
        facts = file.lstat()
        if file.is_symlink() or size > reading.HUGE_BYTES:
            return f"{facts.st_mode} {size} {facts.st_mtime_ns}"
        return f"{facts.st_mode} {hashlib.sha256(file.read_bytes()).hexdigest()[:32]}"
    except OSError:  # It went while it was being read.
        return "none"


def _quoted(path: str) -> str:
    return quote(os.fsencode(path))


def _unquoted(path: str) -> str:
    return os.fsdecode(unquote_to_bytes(path))


def _shown(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def _listed(paths: Iterable[str]) -> str:
    return lines.listed((_shown(path[-NAME_LENGTH:]) for path in paths), FILES_SHOWN)
