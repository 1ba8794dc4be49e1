"""Gathering what a request says about its chat."""

from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field

from bridge.clients.dialects import DIALECTS
from meatproxy_site import arguments
from meatproxy_site.shim import CALLER_HEADER
from rooms.callers import Evidence

Id = Annotated[str, Field(max_length=200)]


class Stated(BaseModel):
    runtime: Annotated[str, Field(max_length=32)] = ""
    session_id: Id = ""
    tool_use_id: Id = ""
    connection: Id = ""
    cwd: str = ""
    pid: Annotated[int, Field(gt=0, lt=2**31)] | None = None
    subagent: bool = False


def stated(facts: Mapping[str, Any]) -> Evidence:
    return Evidence(**arguments.checked(Stated, dict(facts), "the caller's identity"))


def of_mcp_call(headers: Mapping[str, str], meta: Mapping[str, Any], connection: str) -> Evidence:
    facts: dict[str, Any] = dict(parse_qsl(headers.get(CALLER_HEADER, "")))
    for dialect in DIALECTS.values():
        own = dialect.evidence_in(meta, connection)
        if "session_id" in own:
            facts.pop("pid", None)  # A client that names its chats may run many in the process behind the shim.
        facts |= own
    return stated(facts) if facts else Evidence()
