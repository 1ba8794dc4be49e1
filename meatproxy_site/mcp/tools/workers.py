"""A lead's request for a worker."""

import asyncio

from bridge.launching import plans, requests, workers
from bridge.models import Worker
from bridge.steering import permissions
from meatproxy_site.mcp.tools import Answer, as_caller
from rooms.core.database import in_database
from rooms.core.tools import WRITES, tool
from rooms.home.refused import Refused
from rooms.members.callers import Caller
from rooms.models import Agent, Chat
from rooms.work import joining


@tool("team", WRITES)
async def launch(
    name: str, client: str, prompt: str = "", task: int | str = "", me: str = "", room: str = ""
) -> Answer:
    """Ask the human for a worker in its own worktree, with a prompt or a task."""
    chat, lead = await as_caller(_lead, me, room)
    wish = plans.Wish(name, client, lead.checkout or lead.room.folder, prompt, str(task))
    plan = await asyncio.to_thread(plans.checked, wish)
    terms = await asyncio.to_thread(lambda: requests.terms_for(plan.worker, permissions.rights_of(chat)))
    worker = await in_database(requests.ask, plan, lead, terms)
    if worker.state == Worker.State.REQUESTED:
        return Answer(f"Asked the human to approve {worker.name}. Go on meanwhile: you will be told what comes of it.")
    return Answer(f"Launching {worker.name}. You will be told when it has started.")


def _lead(caller: Caller, me: str, room: str) -> tuple[Chat | None, Agent]:
    if caller.locator.machine:
        raise Refused(f"workers start only on the server's own machine, and you are on {caller.locator.machine}.")
    lead = joining.enter(caller, me, room)
    workers.refuse_if_worker(caller.chat, lead)
    if not (lead.checkout or lead.room.folder):
        raise Refused(f"{lead.room.label} has no repository. Give your repository's path as room.")
    return caller.chat, lead
