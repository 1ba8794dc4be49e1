"""Registering tools with django-mcp-server, and calling one from any door."""

import logging
from functools import cache
from typing import Any

from mcp.server.fastmcp.tools import Tool
from mcp.server.lowlevel import Server
from mcp.types import ToolAnnotations
from mcp_server import mcp_server

from meatproxy_site.mcp import holders
from meatproxy_site.mcp.instructions import INSTRUCTIONS
from meatproxy_site.mcp.tools import Answer, current_evidence, current_visit
from meatproxy_site.server import arguments, health
from meatproxy_site.server.endpoints import FAULT
from rooms.core import tools
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.members.callers import Evidence, Visit

logger = logging.getLogger(__name__)

# Each tool as the SDK holds it, with its schema. Those of groups that are switched off are here too.
TOOLS: dict[str, Tool] = {}


async def call(name: object, given: object, evidence: Evidence) -> Answer:
    found = TOOLS.get(str(name))
    if not found:
        offered = ", ".join(each for each, facts in tools.declared().items() if facts.group in config().tools)
        raise Refused(f"there is no tool {str(name)[:60]!r}. The tools are: {offered}.")
    facts = tools.declared()[found.name]
    if facts.group not in config().tools:
        raise Refused(f"{found.name} is switched off. The human can add {facts.group} to MEATPROXY_TOOLS.")
    if evidence.locator.machine and not facts.serves_other_machines:
        raise Refused(
            f"{found.name} acts only on the server's own machine, and you are on {evidence.locator.machine}. "
            "Ask your user in this chat, or use `send` or `session_ask`."
        )
    checked = arguments.checked(found.fn_metadata.arg_model, _without_needless_name(found, given), found.name)
    current_evidence.set(evidence)
    current_visit.set(visit := Visit())
    try:
        await holders.look_before(checked, evidence)
        answer: Answer = await found.fn(**checked)
        told = await holders.look_after(visit)
    except Refused as refusal:
        if visit.told:
            raise Refused("\n".join([refusal.reason, *visit.told])) from None
        raise
    except Exception:
        logger.exception("Error in the tool %s", found.name)
        raise Refused(FAULT) from None
    return answer._replace(text="\n".join([answer.text, *told, *visit.told]))


@cache
def load() -> Server[Any, Any]:
    for name, facts in tools.declared().items():
        TOOLS[name] = mcp_server._tool_manager.add_tool(
            facts.function,
            description=" ".join((facts.function.__doc__ or "").split()),
            annotations=_hints(facts),
            structured_output=False,  # Clients would show it in place of the text.
        )
        _trim(TOOLS[name].parameters, TOOLS[name].parameters.pop("$defs", {}))
        if facts.group not in config().tools:
            mcp_server.remove_tool(name)
    mcp_server.append_instructions(INSTRUCTIONS)
    server: Server[Any, Any] = mcp_server._mcp_server
    server.version = health.VERSION
    return server


def _without_needless_name(tool: Tool, given: object) -> object:
    """An agent that gives `me` with every `room` is not wrong where a tool only looks at the room."""
    takes = tool.parameters["properties"]
    if isinstance(given, dict) and "room" in takes and "me" not in takes:
        return {name: value for name, value in given.items() if name != "me"}
    return given


def _hints(facts: tools.Tool) -> ToolAnnotations:
    """Codex runs a tool unasked if it is read-only, or harmless in a closed world. Only the pre-approved say so.

    In MCP a tool is not read-only unless it says so, and one that is cannot be destructive.
    """
    if facts.is_pre_approved and facts.effect is tools.READS:
        return ToolAnnotations(readOnlyHint=True, openWorldHint=False)
    return ToolAnnotations(destructiveHint=facts.effect is tools.ACTS, openWorldHint=not facts.is_pre_approved)


def _trim(schema: dict[str, Any], definitions: dict[str, Any]) -> None:
    """Drop what tells a model nothing: titles, references, empty defaults, and `or null` on what may be left out."""
    if options := [option for option in schema.pop("anyOf", ()) if option != {"type": "null"}]:
        schema.update(options[0] if len(options) == 1 else {"anyOf": options})
    if reference := schema.pop("$ref", ""):
        schema.update(definitions[reference.rpartition("/")[2]])
    for noise in ("title", "additionalProperties"):
        schema.pop(noise, None)
    if schema.get("default") in (None, "", []) or schema.get("default") is False:
        schema.pop("default", None)
    for part in schema.get("properties", {}).values():
        _trim(part, definitions)
