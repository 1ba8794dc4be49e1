"""/api/<route>: a JSON object of arguments in, JSON out, and a refusal as plain text."""

from collections.abc import Awaitable, Callable
from functools import cache
from inspect import iscoroutinefunction, signature
from typing import Any, NamedTuple, TypeVar

from mcp.server.fastmcp.utilities.func_metadata import func_metadata
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response

from meatproxy_site.server import access, arguments
from meatproxy_site.server.endpoints import MIB, Denied, as_json, body_of, endpoint, parse_json, while_connected
from rooms.core.database import in_database
from rooms.core.packages import modules_in

Function = TypeVar("Function", bound=Callable[..., Any])


class Route(NamedTuple):
    function: Callable[..., Any]
    parameters: type[BaseModel]
    admit: Callable[[Request], Awaitable[str]]
    takes_machine: bool


ROUTES: dict[str, Route] = {}


def route(name: str, *, for_agents: bool = False) -> Callable[[Function], Function]:
    """Register a function, for the human's credential unless it says otherwise.

    A plain function runs on the database's thread. An async one may park, and is cancelled if its client hangs up.
    Agents on other machines reach only a function with a `machine` argument, which their token fills in.
    """

    def register(function: Function) -> Function:
        takes_machine = "machine" in signature(function).parameters
        admit_agent = access.machine_of if takes_machine else access.require_own_agent
        parameters = func_metadata(function, ["machine"], structured_output=False).arg_model
        ROUTES[name] = Route(function, parameters, admit_agent if for_agents else access.require_human, takes_machine)
        return function

    return register


@cache
def load() -> dict[str, Route]:
    modules_in("meatproxy_site.api")
    return ROUTES


@endpoint
async def serve(request: Request) -> Response:
    name = request.scope["url_route"]["kwargs"]["route"]
    found = load().get(name)
    if not found:
        await access.machine_of(request)
        raise Denied(404, f"there is no /api/{name[:60]}. Run `meat-proxy install` to restart an outdated server.")
    machine = await found.admit(request)
    given = arguments.checked(found.parameters, parse_json(await body_of(request, MIB)), name)
    if found.takes_machine:
        given["machine"] = machine
    if iscoroutinefunction(found.function):
        return as_json(await while_connected(request, found.function(**given)))
    return as_json(await in_database(found.function, **given))
