import asyncio
import os
import signal
import sys
import time
from typing import Any

from meatproxy_site.api.routes import route
from meatproxy_site.board import sign_in
from meatproxy_site.server import health
from rooms.home.config import config

STARTED = time.time()


@route("sign-in-link")
def sign_in_link() -> str:
    return sign_in.new_link()


@route("server", for_agents=True)
async def describe() -> dict[str, Any]:
    home = str(config().home)
    return {"pid": os.getpid(), "version": health.VERSION, "python": sys.executable, "home": home, "started": STARTED}


@route("server/stop")
async def stop() -> None:
    asyncio.get_running_loop().call_later(0.05, signal.raise_signal, signal.SIGTERM)  # Once the answer is out.
