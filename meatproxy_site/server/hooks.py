"""/hooks/: the door for `bridge/hook.py`. Copies of that program stay installed, so this protocol may only grow."""

import asyncio
import json
from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from bridge.hook import INSPECT, MAX_PAYLOAD, cut
from bridge.hooks import payloads, pipeline
from meatproxy_site.server import access
from meatproxy_site.server.endpoints import MIB, as_text, body_of, endpoint, while_connected
from rooms.home.refused import Refused

# The variables come on top of the payload.
MAX_READ = MAX_PAYLOAD + MIB // 2
# An earlier copy of the program sends up to this much, and cuts nothing.
MAX_BODY = 32 * MIB + MIB // 2
# Reading a larger one would hold up the event loop for longer than handing it to a thread takes.
LARGE_BODY = 64 * 1024


@endpoint
async def serve(request: Request) -> Response:
    machine = await access.machine_of(request)
    named = request.scope["url_route"]["kwargs"]
    body = await body_of(request, MAX_BODY)
    if len(body) > MAX_READ:
        body = cut(body)
    parse = partial(payloads.parse, named["client"], named.get("handler") or "", body, machine)
    hook = await asyncio.to_thread(parse) if len(body) > LARGE_BODY else parse()
    query = dict(request.query_params)
    if "parked" in query:
        verdict = await while_connected(request, pipeline.park(hook, query["parked"], _seconds(query)))
    else:
        verdict = await pipeline.decide(hook)
    status, text = (202, "{} {}".format(*verdict.park)) if verdict.park else (200, hook.printed(verdict))
    if hook.to_inspect is not None:
        status, text = INSPECT, json.dumps(hook.to_inspect)
    return as_text(text, status, {"meat-proxy-verdict": str(len(text.encode()))})


def _seconds(query: dict[str, str]) -> float:
    try:
        return float(query.get("seconds", ""))
    except ValueError:
        raise Refused("a parked hook must say for how many `seconds`.") from None
