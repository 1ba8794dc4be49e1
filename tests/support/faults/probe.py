"""`meat-proxy`, with a wall clock that a test can set, and routes that count what the process holds."""

import asyncio
import gc
import os
import sys
import time
from datetime import UTC, datetime

import django
import psutil
from django.apps import apps
from django.utils import timezone

os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"


def jump(seconds: float):
    """As after sleep, the monotonic clock notices nothing."""
    before = time.time
    time.time = lambda: before() + seconds


def every_row():
    """Each row as its model shows it, which reads every column."""
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: [str(row) for row in model._base_manager.all()] for model in models}


def add_routes():
    from meatproxy_site.api.routes import route

    route("probe/jump")(jump)
    route("probe/rows")(every_row)

    @route("probe/counts")
    async def counts():
        from meatproxy_site.board import live
        from meatproxy_site.mcp import calls
        from rooms.core import changes

        gc.collect()
        process = psutil.Process()
        return {
            "descriptors": process.num_fds(),
            "threads": process.num_threads(),
            "tasks": len(asyncio.all_tasks()),
            "calls": len(calls._running),
            "watchers": sum(map(len, changes._watchers.values())),
            "boards": len(live.watchers),
        }


if __name__ == "__main__":
    from meatproxy_site import cli

    timezone.now = lambda: datetime.fromtimestamp(time.time(), UTC)
    jump(float(os.environ.get("PROBE_JUMP_S", "0")))
    django.setup()
    add_routes()
    sys.exit(cli.main())
