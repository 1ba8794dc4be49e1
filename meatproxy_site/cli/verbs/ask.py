"""Ask the human for something on their board, or clear your ask. The rest of your report stays."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell, work_list
from rooms.home.refused import Refused

EXAMPLE = "meat-proxy ask --me codex --text 'Merge order?' --option 'api first' --option 'mobile first'"


def add_arguments(parser: ArgumentParser) -> None:
    shell.add_common(parser)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--text", help="what you need; - reads stdin")
    what.add_argument("--clear", action="store_true", help="withdraw your ask")
    work_list.add_ask(parser)


def run(options: Namespace) -> None:
    text = "" if options.clear else shell.text_of(options.text)
    if not (options.clear or text.strip()):
        raise Refused("the ask is empty. Give it some text, or use --clear to withdraw yours.")
    shell.run("session_ask", options, text=text, **work_list.ask(options))
