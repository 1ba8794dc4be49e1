"""Gathering what a request says about its chat."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field

from bridge.clients import registry
from bridge.clients.contract import McpCall
from meatproxy_site.mcp.shim import CALLER_HEADER, LOCATED_META
from meatproxy_site.server import arguments
from rooms.members.callers import Evidence
from rooms.repositories.checkouts import Checkout
from rooms.repositories.locators import OWN, RemoteLocator

Id = Annotated[str, Field(max_length=200)]


class Located(BaseModel):
    """What `locators.locate_for_server` found."""

    links: dict[str, str] = {}
    checkouts: list[Checkout] = []
    meanings: dict[str, list[str]] = {}


class Stated(BaseModel):
    runtime: Annotated[str, Field(max_length=32)] = ""
    session_id: Id = ""
    tool_use_id: Id = ""
    likeness: Id = ""
    connection: Id = ""
    cwd: str = ""
    pid: Annotated[int, Field(gt=0, lt=2**31)] | None = None
    subagent: bool = False
    located: Located = Located()


def stated(facts: Mapping[str, Any], machine: str) -> Evidence:
    checked = arguments.checked(Stated, dict(facts), "the caller's identity")
    located = checked.pop("located")
    locator = RemoteLocator(machine, located.links, located.checkouts, located.meanings) if machine else OWN
    return Evidence(client=checked.pop("runtime"), **checked, locator=locator)


def of_mcp_call(headers: Mapping[str, str], call: McpCall, machine: str) -> Evidence:
    facts: dict[str, Any] = dict(parse_qsl(headers.get(CALLER_HEADER, "")))
    if found := registry.origin_of(call):
        client, origin = found
        origin = origin._replace(likeness=facts.get("likeness") or origin.likeness)  # The shim adds arguments.
        facts = {"runtime": client.name} | facts | {key: value for key, value in origin._asdict().items() if value}
        if origin.session_id:
            facts["runtime"] = client.name
            facts.pop("pid", None)  # A client that names its chats may run many in the process behind the shim.
    if machine:
        facts["located"] = call.meta.get(LOCATED_META)
    return replace(stated(facts, machine), through_shim=CALLER_HEADER in headers) if facts else Evidence()
