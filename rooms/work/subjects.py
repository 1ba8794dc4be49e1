"""Whose changes are asked for: an agent's or a task's."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Q

from rooms import clock
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import agents, directory, names, workplaces
from rooms.members.callers import Caller
from rooms.models import Agent, Room, Task
from rooms.repositories.diffs.shadow import Unreadable
from rooms.work import naming
from rooms.work.tasks import finding, progress
from rooms.work.tasks.progress import Work

# Of tasks, and of agents. Git is run for each.
MAX_LISTED = 30
# What was done overnight is reviewed and merged in the morning.
LISTED_AFTERWARDS = timedelta(days=1)


class Subject(NamedTuple):
    room: Room
    # Who gets the comments. A task may have nobody.
    agent: Agent | None
    task: Task | None = None

    @property
    def name(self) -> str:
        return str(self.task or self.agent)

    def work(self) -> Work:
        """It reads a few small files, so call it before the write lock."""
        if not self.task:
            assert self.agent
            return Work(workplaces.of(self.agent), [], [], is_shared=False)
        if not self.task.workplace:
            raise Unreadable(f"nobody has taken {self.task}, so it has no changes.")
        return progress.reviewed_work(self.task)


def at_work(rooms: Sequence[Room]) -> list[Subject]:
    """What is likely to have changes, by room: tasks first, the latest of each kind first."""
    lately = clock.now() - LISTED_AFTERWARDS
    current = Q(finished_at=None) | Q(finished_at__gt=lately, status=Task.Status.DONE)
    tasks = Task.objects.filter(current, room__in=rooms, workplace__isnull=False).select_related("room", "owner")
    members = Agent.objects.filter(room__in=rooms, machine="").exclude(checkout="").select_related("room")
    present = members.filter(Q(left_at=None) | Q(left_at__gt=lately))
    found = [Subject(task.room, task.owner, task) for task in tasks.order_by("-pk")[:MAX_LISTED]]
    found += [Subject(agent.room, agent) for agent in present.order_by("-pk")[:MAX_LISTED]]
    return sorted(found, key=lambda subject: subject.room.key)


def asked_for(caller: Caller, room: str, written: str) -> tuple[str, Work]:
    """For an agent or a shell. `written` is a name or a task's id, with `@room` if it is in another."""
    if machine := caller.locator.machine:  # A token for the rooms is no right to read the files.
        raise Refused(
            f"changes are shown only on the server's own machine, and you are on {machine}. "
            "Ask for the branch to be pushed, and use git here."
        )
    name, label = names.split_address(written)
    written_room = label or room.strip() or naming.label_of_own_room(caller)
    subject = named(directory.existing(written_room, caller.cwd), name)
    return subject.name, subject.work()


def named(room: Room, name: str) -> Subject:
    """An agent that has left is found too: its work is still there."""
    if not name.strip():
        raise Refused("name whose changes to show: an agent, or a task such as T3.")
    agent = None if "\0" in name else agents.named(room, name.strip())
    if finding.is_id(name) and (not agent or room.tasks.filter(number=finding.number_in(name)).exists()):
        task = finding.named(room, name)
        return Subject(room, task.owner, task)
    if not (agent and agent.joined_at):
        present = lines.listed((each.name for each in agents.in_room(room.pk) if each.is_member), 20) or "nobody"
        raise Refused(f"there is no {name[:80]!r} in {room.label}. Here now: {present}. Name one of them, or a task.")
    return Subject(room, agent)
