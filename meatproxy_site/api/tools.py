"""Tool calls from shell verbs, and what the shim asks before its own."""

from typing import Any

from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence, registry
from rooms.core import tools

# Without a room, these are about every room.
FOR_EVERY_ROOM = ("release", "who")


@route("tool", for_agents=True)
async def call_tool(
    machine: str, name: str, arguments: dict[str, Any], caller: dict[str, Any] | None = None
) -> dict[str, Any]:
    """A tool, for a shell verb."""
    answer = await registry.call(name, arguments, evidence.stated(caller or {}, machine))
    return {"text": answer.text, "data": answer.data}


@route("shim/fill-in", for_agents=True)
def fill_in(
    machine: str, tool: str, given: dict[str, str], own_room: str, caller: str, meta: dict[str, Any], connection: str
) -> dict[str, Any]:
    """The shim's own room, for a call that left it out, and whether the shim may repeat the call."""
    taken = registry.TOOLS[tool].parameters["properties"] if tool in registry.TOOLS else {}
    facts = tools.declared().get(tool)
    is_about_a_room = "room" in taken and tool not in FOR_EVERY_ROOM
    filled = {"room": own_room} if is_about_a_room and "room" not in given else {}
    # A shim that was started before an upgrade still reads `address`.
    return {"arguments": filled, "address": "", "repeatable": bool(facts and facts.is_repeatable)}
