import os
from importlib.metadata import version

from starlette.requests import Request
from starlette.responses import Response

from meatproxy_site.server import access
from meatproxy_site.server.endpoints import as_json, endpoint
from rooms.home.config import config
from rooms.storage import watch

# Read at start, so that a server left running across an upgrade reports the code that it runs.
VERSION = version("meat-proxy")


@endpoint
async def serve(request: Request) -> Response:
    fault = watch.fault()
    answer = {"name": "meat-proxy", "version": VERSION, "ok": not fault}
    if fault and access.is_from_here(request):
        # With its home go its tokens and its lock, so `status` and `install` have no other way to learn this.
        answer["fault"] = {"cause": fault.cause, "remedy": fault.remedy, "home": str(config().home), "pid": os.getpid()}
    return as_json(answer)
