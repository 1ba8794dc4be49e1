from typing import Any

from django.core.management.base import CommandParser

from bridge.desktop import driver, labels, tree
from bridge.management.commands import runbridge
from bridge.models import Job
from bridge.steering.runner import desktop_jobs


class Command(runbridge.Command):
    help = "Type messages into the desktop apps' windows (experimental). Run it in your graphical session."
    example = f"meat-proxy rundesktop --dump-tree {max(labels.apps())}"

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--dump-tree",
            choices=labels.apps(),
            metavar="APP",
            help="print the app's accessibility tree, to find its labels, and stop",
        )

    def handle(self, *args: Any, exit_when_idle: bool, **options: Any) -> None:
        if options["dump_tree"]:
            self.stdout.write(tree.dump(options["dump_tree"]))
        else:
            driver.require_usable()
            runbridge.serve(Job.Runner.DESKTOP, desktop_jobs.carry_out, by_hand=not exit_when_idle)
