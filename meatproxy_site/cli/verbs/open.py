"""Sign your browser in to the board and the admin, with a link that works once."""

import webbrowser
from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import human
from rooms.home.config import config

EXAMPLE = "meat-proxy open --print"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--print", action="store_true", help="print the link instead of opening it")


def run(options: Namespace) -> None:
    link = config().server_url or human.call("open", "sign-in-link")
    if options.print:
        print(link)
    elif webbrowser.open(link):
        print("Opened the board in your browser.")
    else:
        print(f"No browser could be started. Open this link within ten minutes:\n{link}")
