"""Watch a scripted pair of agents on the board. No agent or account is needed.

It runs on a throw-away home, repository and port, which Ctrl+C removes.
"""

from argparse import ArgumentParser, Namespace

from rooms.home.refused import Refused

EXAMPLE = "meat-proxy demo"
# Time to read a line before the next one comes.
PACE_S = 2.0
SLOWEST_S = 60


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--print", action="store_true", help="only print the board's link, and open no browser")
    parser.add_argument(
        "--pace", type=float, default=PACE_S, metavar="SECONDS", help="the pause between steps (default: %(default)g)"
    )


def run(options: Namespace) -> None:
    import asyncio

    from meatproxy_site.demo import performance

    if not 0 <= options.pace <= SLOWEST_S:
        raise Refused(f"--pace must be from 0 to {SLOWEST_S} seconds, not {options.pace:g}.")
    asyncio.run(performance.give(options.pace, open_browser=not options.print))
