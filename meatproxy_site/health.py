from importlib.metadata import version

from meatproxy_site.endpoints import Request, endpoint

# Read at start, so that a server left running across an upgrade reports the code that it runs.
VERSION = version("meat-proxy")


@endpoint
async def serve(request: Request) -> None:
    await request.respond_json({"name": "meat-proxy", "version": VERSION, "ok": True})
