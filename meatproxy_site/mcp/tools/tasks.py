"""task_add, task_update and tasks."""

import asyncio
from typing import Annotated

from pydantic import BeforeValidator, WithJsonSchema

import claims.tasks
from claims import wording as claims_wording
from meatproxy_site.mcp.tools import Answer, as_caller
from meatproxy_site.mcp.tools.claiming import Paths
from meatproxy_site.mcp.tools.talk import TaskId
from rooms.core.database import in_database
from rooms.core.tools import READS, WRITES, tool
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import reach
from rooms.members.callers import Caller
from rooms.models import Agent, Room, Task
from rooms.work import fields, joining, naming
from rooms.work.tasks import actions, actors, finding, leading, pack, progress, wording, working

TaskIds = Annotated[
    list[int | str],
    BeforeValidator(finding.ids_in),
    WithJsonSchema({"type": "array", "items": {"type": "string"}}),
]


@tool("team", WRITES)
async def task_add(
    title: str,
    me: str = "",
    room: str = "",
    brief: str = "",
    to: str = "",
    paths: Paths | None = None,
    after: TaskIds | None = None,
) -> Answer:
    """Add a task that you lead. `to` is woken with the brief. Taking it claims `paths`. `after`: tasks to be done
    first."""
    author, caller = await as_caller(lambda caller: (joining.preview(caller, me, room), caller))
    kept = await asyncio.to_thread(claims.tasks.portable, paths or [], author, caller)

    def add() -> Answer:
        with joining.entering(caller, me, room) as agent:
            task, told = leading.add(actors.of_agent(agent), title, brief, to, kept, after or [])
        return Answer(told, wording.data(task))

    return await in_database(add)


@tool("team", WRITES)
async def task_update(
    task: TaskId,
    action: str,
    me: str = "",
    room: str = "",
    note: str = "",
    to: str = "",
) -> Answer:
    """Owner: take, note, submit (`to` another reviewer or human), drop. Lead: return (with a note), accept,
    assign (`to`), cancel. Uses no turn."""
    action = fields.choice(action, "action", actions.NAMES, required=True)

    def enter(caller: Caller) -> tuple[Agent, Caller]:
        # In a shell, that would look like the human's own command, and must not pass for one.
        if not (me or action == "take" or naming.own_names(caller)):
            raise Refused(f"you have joined no room, and cannot {action} a task as the human. Give your name in `me`.")
        return joining.enter(caller, me, room), caller

    agent, caller = await as_caller(enter)
    if action == "take":
        return await _take(agent, caller, task, note)
    told = await actions.carry_out(actors.of_agent(agent), task, action, note, to)
    return Answer(told, await in_database(lambda: wording.data(finding.named(agent.room, task))))


@tool("team", READS, is_repeatable=True)
async def tasks(room: str = "", task: TaskId | None = None, all: bool = False, before: int | None = None) -> Answer:
    """List unfinished tasks and what their owners are doing, or show one whole."""
    known, caller = await as_caller(lambda caller: (naming.visible_room(caller, room), caller))
    if not known:
        return Answer(reach.nothing_to_see(caller.locator.machine), {"tasks": []})
    if task in (None, ""):
        return await in_database(_listing, known, finished_too=all, before=before)
    return await _whole(await in_database(finding.named, known, task))


async def _take(agent: Agent, caller: Caller, written: int | str, note: str) -> Answer:
    await in_database(claims.tasks.free_those_of_the_dead)
    before = await in_database(working.takeable, agent, written)
    wanted = await asyncio.to_thread(claims.tasks.request, before, agent, caller)
    place, is_new = await in_database(progress.place_for, agent, before)
    place = await asyncio.to_thread(place.from_now) if is_new else place
    granted = await in_database(claims.tasks.take, agent, written, place, wanted, note)
    task = await in_database(finding.named, agent.room, written)
    claimed = f" Claimed: {claims_wording.listed(granted.claims, agent)}." if granted.claims else ""
    warnings = [f"Warning: {claims_wording.twin_warning(twin, agent.machine)}" for twin in granted.twins]
    whole = await _whole(task)
    taken = f"You have taken {task}.{claimed} Note your progress as you go, and submit it when it is done."
    return whole._replace(text="\n".join([taken, *warnings, whole.text]))


async def _whole(task: Task) -> Answer:
    work = await actions.account_of_the_work(task)

    def read() -> Answer:
        events = [wording.event_data(event) for event in task.events.order_by("pk")]
        return Answer(pack.of(task, work), wording.data(task) | {"brief": task.brief, "events": events})

    return await in_database(read)


def _listing(room: Room, *, finished_too: bool, before: int | None) -> Answer:
    """The first page has every unfinished task in its data. The finished come a page at a time, the newest first."""
    unfinished = list(finding.in_room(room)) if before is None else []
    finished = finding.finished_in(room, before, limits.PAGE + 1) if finished_too or before is not None else []
    next_before = finished[limits.PAGE - 1].number if len(finished) > limits.PAGE else None
    found = [*unfinished, *finished[: limits.PAGE]]
    rows = lines.fitting(map(wording.row, found), limits.rows_bytes())
    shown = [row for _, row in sorted(zip((task.number for task in found), rows, strict=False))]
    foot = [f"{len(found) - len(rows):,} more do not fit: `meat-proxy tasks --json` has them."] * (
        len(found) > len(rows)
    )
    foot += [f"Older finished ones: call again with before={next_before}."] * bool(next_before)
    empty = "No tasks yet." if finished_too else "No unfinished tasks."
    data = {"tasks": [wording.data(task) for task in sorted(found, key=lambda task: task.number)]}
    return Answer("\n".join([*(shown or [empty]), *foot]), data | ({"next_before": next_before} if next_before else {}))
