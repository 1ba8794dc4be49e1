"""Tell a message's sender that you have it. It spends no turn and wakes nobody."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy ack --me codex 12"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=shell.message_id, help="the message's number")
    shell.add_me(parser)
    shell.add_room(parser, None, "none is needed, because the id names the room")
    shell.add_json(parser)


def run(options: Namespace) -> None:
    shell.run("message_ack", options, id=options.id, room=None)
