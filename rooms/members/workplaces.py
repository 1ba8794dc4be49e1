"""Where an agent's changes are to be read: its checkout, and the base that it began from there."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from django.db.models import Q
from django.dispatch import receiver

from rooms.core import lifecycle
from rooms.core.database import store, write
from rooms.members import sightings
from rooms.models import Agent, Room, Start
from rooms.repositories import checkouts, volumes
from rooms.repositories.checkouts import Checkout
from rooms.repositories.diffs import bases, merging, reading, reflog
from rooms.repositories.diffs.bases import Base
from rooms.repositories.diffs.merging import Conflicts
from rooms.repositories.diffs.reading import Diff
from rooms.repositories.diffs.shadow import Unreadable
from rooms.repositories.locators import OWN

# The latest to be seen. Each costs several runs of git.
MAX_NEIGHBOURS = 20


class Workplace(NamedTuple):
    """Its methods use git and not the database, so call them in a thread. They raise Unreadable, which says why."""

    checkout: str = ""
    branch: str = ""
    base: Base = Base()
    machine: str = ""

    @classmethod
    def parse(cls, stored: list[object] | None) -> "Workplace":
        """From what a JSONField made of one."""
        place = cls._make(stored) if stored else cls()
        return place._replace(base=Base._make(place.base))

    def from_now(self) -> "Workplace":
        """For a new piece of work here, to which the commits so far do not belong."""
        if self.machine or not self.checkout:
            return self
        return self._replace(base=bases.now(self.root, self.base))

    def following(self, agent: Agent) -> "Workplace":
        """Itself, unless the agent who works here has gone on in a worktree. It reads the database."""
        now = of(agent)
        has_moved = now.checkout != self.checkout and (not self.checkout or now.checkout != agent.room.folder)
        return now if has_moved else self

    def diff(self, *, to_apply: bool = False) -> Diff:
        return reading.read(self.root, self.base, to_apply=to_apply)

    def changed_paths(self) -> list[str]:
        return reading.changed_paths(self.root, self.base)

    def conflicts(self, others: Iterable[Path]) -> Conflicts:
        return merging.conflicts(self.root, self.base, others)

    def merge_commands(self, message: str, is_own: Callable[[str], bool] = lambda path: True) -> list[str]:
        return merging.commands(self.root, self.base, message, is_own)

    @property
    def root(self) -> Path:
        if self.machine:
            branch = f" Ask for the branch {self.branch} to be pushed, or look there." if self.branch else ""
            raise Unreadable(f"the work is on {self.machine}, and the server reads only its own disk.{branch}")
        if not self.checkout:
            raise Unreadable("its checkout is not known. An agent makes it known by giving that path as `room`.")
        return Path(self.checkout)


class Neighbour(NamedTuple):
    name: str
    place: Workplace


def beside(room: Room, checkout: str) -> list[Neighbour]:
    """One agent for each other checkout of the room. What is in a worktree counts even once its agent has left."""
    here = room.agents.filter(machine="").exclude(checkout="").select_related("room", "chat")
    found: dict[str, Neighbour] = {}
    for agent in here.filter(Q(left_at=None) | ~Q(checkout=room.folder)).order_by("-seen_at")[:MAX_NEIGHBOURS]:
        place = of(agent)
        if place.checkout != checkout and _at(place.checkout).key == room.repository and place.root.is_dir():
            found.setdefault(place.checkout, Neighbour(agent.name, place))
    return list(found.values())


def of(agent: Agent) -> Workplace:
    """It reads a few small files, so call it before the write lock."""
    if agent.machine or not agent.checkout:
        return Workplace(agent.checkout, agent.branch, machine=agent.machine)
    checkout = _current_checkout(agent)
    start = _start(agent, checkout)
    base = start.base if start else bases.as_of(checkout, _began_at(agent))
    return Workplace(str(checkout.root), checkout.branch, base)


def set_base(checkout: Path | str, commit: str, branch: str) -> None:
    """For a worktree that was made from this commit of that branch. It holds for whoever works there."""
    root, base = str(volumes.real(checkout)), bases.forked(commit, branch)
    with write():
        Start.objects.filter(checkout=root).delete()
        Start.objects.create(checkout=root, stored_base=base)


def arrived(agent: Agent) -> None:
    """It has joined, or is in another checkout than before."""
    if agent.machine or not agent.checkout or not checkouts.git_folder_of(Path(agent.checkout)):
        return
    checkout = _at(agent.checkout)
    if not _start(agent, checkout):
        base = bases.as_of(checkout, _began_at(agent))
        with write():
            agent.starts.filter(checkout=agent.checkout).delete()
            Start.objects.create(agent=agent, chat=agent.chat, checkout=agent.checkout, stored_base=base)


def forget_removed() -> None:
    """An agent's own starts go when its name does."""
    shared = Start.objects.filter(agent=None)
    if removed := [start.pk for start in shared if not os.path.lexists(start.checkout)]:
        with write():
            shared.filter(pk__in=removed).delete()


def _start(agent: Agent, checkout: Checkout) -> Start | None:
    """A worktree's work passes to the next chat of that name. In the main checkout, each chat begins anew."""
    found = Start.objects.filter(Q(agent=agent) | Q(agent=None), checkout=str(checkout.root))
    for start in sorted(found, key=lambda each: each.agent_id is not None):
        if start.agent_id is None:
            return start
        if checkout.is_worktree:
            moves = reflog.of_head(checkout.root)
            return None if moves and moves[0].at > start.base.at else start  # Removed since, and made again.
        return start if start.chat_id == agent.chat_id and start.base.at >= _began_at(agent) else None
    return None


def _began_at(agent: Agent) -> float:
    """A chat may have worked for a while before it joined."""
    began = agent.chat.started_at if agent.chat else agent.joined_at
    return began.timestamp() if began else 0


def _current_checkout(agent: Agent) -> Checkout:
    """A chat's hooks tell of a move to a worktree before its next call to one of our tools does."""
    known, folder = _at(agent.checkout), agent.chat.cwd if agent.chat else ""
    if not known.branch:
        known = known._replace(branch=agent.branch)
    if not os.path.isabs(folder):  # noqa: PTH117
        return known
    path = checkouts.real_path(folder)
    now = sightings.locate(OWN, path)
    if not path.exists() and not now.is_worktree and (removed := _removed_worktree(agent, path, now)):
        return known if removed == known.root else checkouts.of_folder(removed)
    has_moved = str(now.root) != agent.called_from and str(now.repository) == agent.room.repository
    return now if has_moved else known


def _removed_worktree(agent: Agent, missing: Path, around: Checkout) -> Path | None:
    """One that was kept inside the main checkout must not be taken for a folder of that."""
    for root in map(Path, agent.starts.values_list("checkout", flat=True)):
        if missing.is_relative_to(root) and not root.exists():
            return root
    if not missing.is_relative_to(around.root) or not around.root.exists():
        return None if any(missing.is_relative_to(old) for old in agent.room.former_folders) else missing
    return missing if any("worktrees" in name for name in missing.relative_to(around.root).parts) else None


def _at(root: str) -> Checkout:
    checkout = checkouts.locate(Path(root))
    return checkout if str(checkout.root) == root else checkouts.of_folder(Path(root))


@receiver(lifecycle.repository_moved)
def _follow_the_repository(room: Room, machine: str, moved: Callable[[str], str], **_: object) -> None:
    for start in [] if machine else Start.objects.filter(Q(agent__room=room) | Q(agent=None)):
        store(start, checkout=moved(start.checkout))
