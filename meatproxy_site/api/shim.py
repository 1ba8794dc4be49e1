from typing import Any

from bridge.clients.contract import McpCall
from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence, registry
from meatproxy_site.mcp.shim import CALLER_HEADER
from rooms.members import callers
from rooms.work import joining


@route("shim/fill-in", for_agents=True)
def fill_in(
    machine: str, tool: str, given: dict[str, str], own_room: str, caller: str, meta: dict[str, Any], connection: str
) -> dict[str, Any]:
    """The `me` and `room` that a call through the shim left out, and the handle's address if `me` was one of them."""
    schema = registry.TOOLS[tool].parameters if tool in registry.TOOLS else {}
    filled, address = {}, ""
    if "room" in schema.get("required", ()) and "room" not in given:
        filled["room"] = own_room
    if "me" in schema.get("properties", ()) and "me" not in given:
        call = McpCall(tool, given, meta, connection)
        who = callers.identify(evidence.of_mcp_call({CALLER_HEADER: caller}, call, machine))
        agent = joining.enter_unnamed(who, (given | filled).get("room"), own_room)
        filled["me"], address = agent.name, agent.address
    return {"arguments": filled, "address": address}
