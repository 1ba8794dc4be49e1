"""A task's paths, which are claimed while it is worked on and reviewed."""

import os
from collections.abc import Sequence
from typing import cast

from claims import leases, paths, queue
from claims.leases import Granted, Request
from claims.paths import Place
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.members.callers import Caller
from rooms.members.workplaces import Workplace
from rooms.models import Agent, Task
from rooms.repositories.resources import is_resource
from rooms.work.tasks import finding, handover, working

# Its owner is idle during a review, which would end a usual lease. They end with the task, or with its owner.
MINUTES = leases.MAX_MINUTES


def portable(written: Sequence[str], author: Agent, caller: Caller) -> list[str]:
    """As a task keeps them: relative, so that its owner claims them in its own worktree. It reads the disk."""
    if not written:
        return []
    start = paths.start_of(author)
    own = paths.locate(caller.locator.real_path(start), caller).repository if start else None
    places = leases.request(author, caller, written, MINUTES).wanted
    return [_relative(place) if place.checkout and place.repository == own else place.path for place in places]


def _relative(place: Place) -> str:
    path = place.in_checkout.lstrip(os.sep).replace(os.sep, "/")
    return f"./{path}" if not path or is_resource(path) or path.startswith("~") else path


def request(task: Task, agent: Agent, caller: Caller) -> Request | None:
    """It reads the disk. The paths start at the checkout, even for a chat that works in a folder of it."""
    at_the_root = Caller(caller.chat, locator=caller.locator)
    return leases.request(agent, at_the_root, task.paths, MINUTES) if task.paths else None


def free_those_of_the_dead() -> None:
    """A client that is killed says nothing, and neither its task nor its claims may be in the way."""
    handover.reopen_those_of_the_dead()
    leases.free_those_of_the_dead()


def take(agent: Agent, written: int | str, place: Workplace, wanted: Request | None, note: str = "") -> Granted:
    """The task and all of its paths, or nothing."""
    with write():
        task = working.takeable(agent, written)
        try:
            advice = f"{task} was not taken. Take it once you are told that the path is free."
            granted = cast(Granted, queue.attempt(wanted, advice=advice)) if wanted else Granted([], [])
        except Refused as error:
            refusal = error  # Raised after the commit, which notes whom to tell.
        else:
            working.take(agent, task, place, [claim.path for claim in granted.claims], note)
            return granted
    raise refusal


def free_when_let_go(agent: Agent, paths: Sequence[str], **_: object) -> None:
    """Not those that another of its tasks needs too."""
    leases.free(agent.claims.filter(path__in=set(paths) - finding.paths_held_by(agent)))
