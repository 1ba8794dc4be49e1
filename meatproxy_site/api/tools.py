"""Tool calls from shell verbs, and what the shim asks before its own."""

from typing import Any

from bridge.clients.contract import McpCall
from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence, registry
from meatproxy_site.mcp.shim import CALLER_HEADER
from rooms.core import tools
from rooms.members import callers
from rooms.work import joining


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
    """The `me` and `room` that a call through the shim left out, and the handle's address if `me` was one of them.

    The shim is also told whether it may repeat the call.
    """
    schema = registry.TOOLS[tool].parameters if tool in registry.TOOLS else {}
    facts = tools.declared().get(tool)
    filled, address = {}, ""
    if "room" in schema.get("required", ()) and "room" not in given:
        filled["room"] = own_room
    if "me" in schema.get("properties", ()) and "me" not in given:
        call = McpCall(tool, given, meta, connection)
        who = callers.identify(evidence.of_mcp_call({CALLER_HEADER: caller}, call, machine))
        agent = joining.enter_unnamed(who, (given | filled).get("room"), own_room)
        filled["me"], address = agent.name, agent.address
    return {"arguments": filled, "address": address, "repeatable": bool(facts and facts.is_repeatable)}
