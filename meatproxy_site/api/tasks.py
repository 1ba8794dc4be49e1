"""What the human does to tasks from a terminal."""

import asyncio
from typing import Any

import claims.tasks
from meatproxy_site.api.routes import route
from rooms.core.database import in_database, write
from rooms.members import directory
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.work import fields
from rooms.work.tasks import actions, actors, finding, leading, wording


@route("tasks/add")
async def add(
    room: str, cwd: str, title: str, brief: str, to: str, paths: list[str], after: list[str]
) -> dict[str, Any]:
    """The room need not have had a member yet."""
    address = await in_database(directory.address_of, room, cwd)
    known = await in_database(directory.open_room, address)
    start = str(address.checkout.root) if address.checkout else known.folder
    kept = await asyncio.to_thread(claims.tasks.portable, paths, Agent(room=known, checkout=start), Caller(cwd=cwd))

    def store() -> dict[str, Any]:
        with write():
            task, told = leading.add(actors.of_human("", known), title, brief, to, kept, after)
        return {"text": told, "data": wording.data(task)}

    return await in_database(store)


@route("tasks/update")
async def update(room: str, cwd: str, task: str, action: str, note: str, to: str) -> dict[str, Any]:
    known = await in_database(directory.existing, room, cwd)
    action = fields.choice(action, "action for the human", actions.FOR_THE_HUMAN, required=True)
    told = await actions.carry_out(actors.of_human("", known), task, action, note, to)
    after = await in_database(finding.named, known, task)
    merge = await actions.merge_commands(after) if action == "accept" else []
    return {"text": told, "merge": merge, "data": await in_database(wording.data, after)}
