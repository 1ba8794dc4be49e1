"""Answer an agent's ask, as the human. `meat-proxy sessions --table` prints the command for each."""

import sys
from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import human, shell, work_list
from meatproxy_site.cli.parsers import parser_of
from rooms.home.refused import Refused

EXAMPLE = "meat-proxy answer codex@ember --ask-at 2026-03-01T14:02:11.482913Z -- api first"


def add_arguments(parser: ArgumentParser) -> None:
    work_list.add_which_ask(parser)
    parser.add_argument("answer", nargs="*", help="your words; - reads stdin")
    parser.add_argument("--option", type=int, metavar="N", help="choose the ask's Nth option instead")
    shell.add_json(parser)


def run(options: Namespace) -> None:
    if options.answer and options.option is not None:
        raise Refused("you gave both --option and an answer in words. Give one.")
    which = {"session": options.session, "ask_at": options.ask_at}
    text = shell.text_of(" ".join(options.answer))
    outcome = human.call("answer", "asks/answer", which | {"text": text, "option": options.option})
    shell.show(shell.as_json(outcome) if options.json else f"Answered {outcome['name']}: {outcome['answer']}")


def main(arguments: list[str]) -> int:
    """argparse would take the answer for empty on meeting a flag after the session."""
    run(parser_of("answer", sys.modules[__name__]).parse_intermixed_args(arguments))
    return 0
