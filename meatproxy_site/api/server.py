"""The server's account of itself, for `status` and `install`."""

import asyncio
import os
import signal
import sys
import time
from typing import Any

from django.db.models import Max

from bridge.hooks.heartbeat import LAST_FIRED
from bridge.installing.server import running
from meatproxy_site.api.routes import route
from meatproxy_site.server import health
from rooms.home.config import config
from rooms.models import Chat

STARTED = time.time()
# Taken as the server starts, so that it describes what is running and not what is on disk now.
FINGERPRINT = running.fingerprint()


@route("server", for_agents=True)
async def describe() -> dict[str, Any]:
    home = str(config().home)
    return {"pid": os.getpid(), "version": health.VERSION, "python": sys.executable, "home": home, "started": STARTED}


@route("server/stop")
async def stop() -> None:
    asyncio.get_running_loop().call_later(0.05, signal.raise_signal, signal.SIGTERM)  # Once the answer is out.


@route("status", for_agents=True)
def status(machine: str) -> dict[str, Any]:
    hooked = (
        Chat.objects.filter(machine=machine).exclude(hooked_at=None).values_list("client").annotate(Max("hooked_at"))
    )
    fired = {name: events for (where, name), events in LAST_FIRED.items() if where == machine}
    return {
        "machine": machine,
        "pid": os.getpid(),
        "version": health.VERSION,
        "fingerprint": {} if machine else FINGERPRINT,  # It holds a path of this machine.
        "last_hook": {client: at.isoformat() for client, at in hooked},
        "fired": {name: {event: at.isoformat() for event, at in events.items()} for name, events in fired.items()},
    }
