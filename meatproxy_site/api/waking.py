from typing import Any

from bridge.clients.capabilities import WAKING
from bridge.waking import status, survey
from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence
from rooms.core.database import in_database
from rooms.members import callers
from rooms.models import Agent
from rooms.work import retiring


@route("waking", for_agents=True)
async def wake_routes() -> list[dict[str, str]]:
    await survey.look_at(await in_database(survey.worth_watching))
    return await in_database(status.checks)


@route("discover", for_agents=True)
async def discover() -> dict[str, Any]:
    return {"chats": await status.open_chats(), "notes": WAKING.absences()}


@route("retire")
def retire(who: str, room: str, cwd: str = "") -> dict[str, Any]:
    return _retired(retiring.retire(who, room, cwd))


@route("retire/own", for_agents=True)
def retire_own(machine: str, who: str, room: str, caller: dict[str, Any]) -> dict[str, Any]:
    return _retired(retiring.retire_own(callers.identify(evidence.stated(caller, machine)), who, room))


def _retired(agents: list[Agent]) -> dict[str, Any]:
    return {"retired": [agent.address for agent in agents]}
