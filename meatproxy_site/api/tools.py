from typing import Any

from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence, registry


@route("tool", for_agents=True)
async def call_tool(
    machine: str, name: str, arguments: dict[str, Any], caller: dict[str, Any] | None = None
) -> dict[str, Any]:
    """A tool, for a shell verb."""
    answer = await registry.call(name, arguments, evidence.stated(caller or {}, machine))
    return {"text": answer.text, "data": answer.data}
