"""Open the windows for secrets and drafts on this screen.

The server starts a worker by itself when it needs one. Run one by hand to choose where the windows appear.
"""

from argparse import SUPPRESS, ArgumentParser, Namespace

from meatproxy_site.cli import human
from secrets_gate.worker import main

EXAMPLE = "meat-proxy runwindows"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--on-demand", action="store_true", help=SUPPRESS)  # How the server starts its own.


def run(options: Namespace) -> None:
    if not options.on_demand:
        human.refuse_in_an_agents_shell("runwindows")
    main.serve(by_hand=not options.on_demand)
