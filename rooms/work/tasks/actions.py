"""Carrying out an action by its name, for every door. Taking needs claims, and so is in `claims.tasks`."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext

from rooms.core.database import in_database, write
from rooms.home.refused import Refused
from rooms.members.workplaces import Workplace
from rooms.models import Task
from rooms.repositories.diffs import merging
from rooms.repositories.diffs.shadow import Unreadable
from rooms.work.tasks import actors, finding, leading, progress, reviewing, working
from rooms.work.tasks.actors import Actor

NAMES = ("take", "note", "submit", "return", "accept", "assign", "drop", "cancel")
FOR_THE_HUMAN = ("note", "return", "accept", "assign", "drop", "cancel")
_WITH_A_NOTE = {"note": working.note, "return": reviewing.send_back, "drop": working.drop, "cancel": leading.cancel}


async def carry_out(actor: Actor, task: int | str, action: str, note: str = "", to: str = "", seen: str = "") -> str:
    """Returns what to tell the actor. With `seen`, a version of the task, it is refused if the task has moved since."""

    def as_seen(rule: Callable[..., str], *arguments: str) -> str:
        with write() if seen else nullcontext():
            _refuse_if_moved(actor, task, seen)
            return rule(actor, task, *arguments)

    if to.strip() and action not in ("assign", "submit"):
        raise Refused(f"`to` goes with assign and submit, and not with {action}. Leave it out.")
    if action == "assign":
        return await in_database(as_seen, leading.assign, to, note)
    if action == "submit":
        title, work = await in_database(_work_to_submit, actor, task)
        snapshot = await asyncio.to_thread(work.snapshot)
        warning = await asyncio.to_thread(work.how_to_commit, title)
        told = await in_database(working.submit, actor, task, work.place, snapshot, note, to)
        return f"{told}\n{warning}" if warning else told
    if action == "accept":
        found = await in_database(finding.named, actor.room, task)
        changed = await changed_since_submitted(found)
        work = await in_database(progress.submitted_work, found)
        warning = await asyncio.to_thread(work.how_to_commit, found.title)
        told = await in_database(as_seen, reviewing.accept, note, changed)
        # The human is given the command along with the one that merges.
        return f"{told}\n{merging.UNCOMMITTED if actor.is_human else warning}" if warning else told
    return await in_database(as_seen, _WITH_A_NOTE[action], note)


async def changed_since_submitted(task: Task) -> str:
    """A sentence that says so, or nothing."""
    if task.status != Task.Status.REVIEW:
        return ""
    work = await in_database(progress.submitted_work, task)
    return await asyncio.to_thread(work.since, task.submitted)


async def merge_commands(task: Task) -> list[str]:
    """For the person to run, once it is accepted. There are none for work that cannot be read from here."""
    try:
        work = await in_database(progress.reviewed_work, task)
        return await asyncio.to_thread(work.place.merge_commands, task.title, work.has)
    except Unreadable:
        return []


async def account_of_the_work(task: Task) -> list[str]:
    """The pack's lines on where it was done and what has been changed."""
    places = await in_database(progress.everywhere, task)
    account = [line for work in places for line in await asyncio.to_thread(work.account)]
    return [*account, *filter(None, [await changed_since_submitted(task)])]


def _refuse_if_moved(actor: Actor, written: int | str, seen: str) -> None:
    if seen and (task := finding.named(actor.room, written)).version != seen:
        raise Refused(f"nothing was done, because the page was out of date. {finding.what_became_of(task)}")


def _work_to_submit(actor: Actor, written: int | str) -> tuple[str, progress.Work]:
    task = finding.unfinished(actor.room, written)
    owner = actors.owner(actor, task)
    was_taken = task.status != Task.Status.OPEN
    place = Workplace.parse(task.workplace).following(owner) if was_taken else progress.place_for(owner, task)[0]
    return task.title, progress.work_in(place, task)
