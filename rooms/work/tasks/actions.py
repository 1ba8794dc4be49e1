"""Carrying out an action by its name, for every door. Taking needs claims, and so is in `claims.tasks`."""

from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.work.tasks import leading, reviewing, working
from rooms.work.tasks.actors import Actor

NAMES = ("take", "note", "submit", "return", "accept", "assign", "drop", "cancel")
FOR_THE_HUMAN = ("note", "return", "accept", "assign", "drop", "cancel")
_WITH_A_NOTE = {"note": working.note, "return": reviewing.send_back, "drop": working.drop, "cancel": leading.cancel}


async def carry_out(actor: Actor, task: int | str, action: str, note: str = "", to: str = "") -> str:
    """Returns what to tell the actor."""
    if to.strip() and action not in ("assign", "submit"):
        raise Refused(f"`to` goes with assign and submit, and not with {action}. Leave it out.")
    if action == "assign":
        return await in_database(leading.assign, actor, task, to, note)
    if action == "submit":
        return await in_database(working.submit, actor, task, note, to)
    if action == "accept":
        return await in_database(reviewing.accept, actor, task, note)
    return await in_database(_WITH_A_NOTE[action], actor, task, note)
