from typing import Any

from django.core.management.base import CommandParser

from bridge.models import Job
from bridge.steering.runner import bridge_jobs
from bridge.steering.runner.loop import Worker
from rooms.core.verb import Verb


class Command(Verb):
    help = "Deliver messages to other chats and bring back their replies. The server starts it when a job needs it."
    example = "meat-proxy runbridge"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--exit-when-idle", action="store_true", help="stop once there has been no job for a while")

    def handle(self, *args: Any, exit_when_idle: bool, **options: Any) -> None:
        Worker(Job.Runner.BRIDGE, bridge_jobs.carry_out).run(exit_when_idle=exit_when_idle)
