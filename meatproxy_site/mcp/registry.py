"""Registering tools with django-mcp-server, and calling one from any door."""

import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cache
from inspect import cleandoc
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from mcp.server.fastmcp.tools import Tool
from mcp.server.lowlevel import Server
from mcp.types import ToolAnnotations
from mcp_server import mcp_server

from bridge.installing.entries.connection import PRE_APPROVED
from meatproxy_site.mcp import holders
from meatproxy_site.mcp.tools.instructions import INSTRUCTIONS
from meatproxy_site.server import arguments, health
from meatproxy_site.server.endpoints import FAULT
from rooms.core.database import in_database
from rooms.core.packages import modules_in
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.members import callers
from rooms.members.callers import Caller, Evidence

P = ParamSpec("P")
T = TypeVar("T")
logger = logging.getLogger(__name__)

READS = ToolAnnotations(readOnlyHint=True, destructiveHint=False, openWorldHint=False)
# Changes only Meat Proxy's own records.
WRITES = ToolAnnotations(readOnlyHint=False, destructiveHint=False, openWorldHint=False)
# Runs a command, or drives another chat.
ACTS = ToolAnnotations(readOnlyHint=False, destructiveHint=True, openWorldHint=True)
# Codex runs a tool unasked if it is read-only, or else harmless in a closed world. Only the pre-approved may say so.
ASKS_FIRST = {"readOnlyHint": False, "openWorldHint": True}
# They open windows, run commands and read chats where the server is.
OWN_MACHINE_ONLY = ("human", "chats")


class Answer(NamedTuple):
    """A tool's result: text for a model, and the same facts for a shell verb's `--json`."""

    text: str
    data: dict[str, Any] | None = None


Function = TypeVar("Function", bound=Callable[..., Awaitable[Answer]])
TOOLS: dict[str, Tool] = {}
GROUPS: dict[str, str] = {}
_evidence: ContextVar[Evidence] = ContextVar("evidence")


def tool(group: str, annotations: ToolAnnotations) -> Callable[[Function], Function]:
    """Register an async function. Its docstring is the description, which costs context in every chat."""

    def register(function: Function) -> Function:
        # Clients show structured content in place of the text, so there is none.
        registered = mcp_server._tool_manager.add_tool(
            function,
            description=" ".join(cleandoc(function.__doc__ or "").split()),
            annotations=annotations if function.__name__ in PRE_APPROVED else annotations.model_copy(update=ASKS_FIRST),
            structured_output=False,
        )
        _trim(registered.parameters)
        TOOLS[registered.name], GROUPS[registered.name] = registered, group
        if group not in config().tools:
            mcp_server.remove_tool(registered.name)
        return function

    return register


def as_caller(work: Callable[Concatenate[Caller, P], T], /, *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
    """Inside a tool: work out who is calling, and run `work(caller, ...)` on the database's thread."""
    evidence = _evidence.get()
    return in_database(lambda: work(callers.identify(evidence), *args, **kwargs))


async def call(name: object, given: object, evidence: Evidence) -> Answer:
    found = TOOLS.get(str(name))
    if not found:
        offered = ", ".join(each for each in TOOLS if GROUPS[each] in config().tools)
        raise Refused(f"there is no tool {str(name)[:60]!r}. The tools are: {offered}.")
    if GROUPS[found.name] not in config().tools:
        raise Refused(f"{found.name} is switched off. The human can add {GROUPS[found.name]} to MEATPROXY_TOOLS.")
    if evidence.locator.machine and GROUPS[found.name] in OWN_MACHINE_ONLY:
        raise Refused(
            f"{found.name} acts only on the server's own machine, and you are on {evidence.locator.machine}. "
            "Ask your user in this chat, or use `send` or `session_ask`."
        )
    checked = arguments.checked(found.fn_metadata.arg_model, given, found.name)
    _evidence.set(evidence)
    try:
        await holders.look_before(checked)
        answer: Answer = await found.fn(**checked)
        told = await holders.look_after(checked, evidence)
    except Refused:
        raise
    except Exception:
        logger.exception("Error in the tool %s", found.name)
        raise Refused(FAULT) from None
    return answer._replace(text="\n".join([answer.text, *told]))


@cache
def load() -> Server[Any, Any]:
    modules_in("meatproxy_site.mcp.tools")
    mcp_server.append_instructions(INSTRUCTIONS)
    server: Server[Any, Any] = mcp_server._mcp_server
    server.version = health.VERSION
    return server


def _trim(schema: dict[str, Any]) -> None:
    """Drop what tells a model nothing: titles, empty defaults, and `or null` on what may be left out."""
    schema.pop("title", None)
    if "default" in schema and schema["default"] in (None, "", []):
        del schema["default"]
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        del schema["anyOf"]
        schema.update(options[0])
    for part in (*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()):
        _trim(part)
