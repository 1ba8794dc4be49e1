from collections.abc import Awaitable, Callable
from typing import Any

import filelock
from django.core.management.base import CommandParser

from bridge.models import Job
from bridge.steering.order import Order
from bridge.steering.runner import bridge_jobs
from rooms.core.verb import Verb
from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.runner import Report, Runner


class Command(Verb):
    help = "Deliver messages to other chats and bring back their replies. The server starts it when a job needs it."
    example = "meat-proxy runbridge"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--exit-when-idle", action="store_true", help="stop once there has been no job for a while")

    def handle(self, *args: Any, exit_when_idle: bool, **options: Any) -> None:
        serve(Job.Runner.BRIDGE, bridge_jobs.carry_out, by_hand=not exit_when_idle)


def serve(verb: str, carry_out: Callable[[Order, Report], Awaitable[None]], *, by_hand: bool) -> None:
    """Only one of each verb runs on a home, so that each chat has one owner."""
    runner = Runner(
        verb, lambda order, report: carry_out(Order.from_json(order), report), by_hand=by_hand, outlives_server=True
    )
    try:
        with filelock.FileLock(credentials.create_home() / f"{verb}.lock", timeout=0):
            if by_hand:
                print(f"Taking jobs from {config().url}. Ctrl+C stops it.", flush=True)
            runner.run()
    except filelock.Timeout:
        raise Refused(f"`{verb}` is already running. Stop that one first, or leave it to work.") from None
