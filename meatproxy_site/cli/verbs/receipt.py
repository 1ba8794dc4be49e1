"""Show what became of a message that you sent or received. Only an ack or a reply shows that it was read."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy receipt --me claude 12"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=shell.message_id, help="the message's number")
    shell.add_me(parser)
    shell.add_json(parser)


def run(options: Namespace) -> None:
    shell.run("message_status", options, id=options.id)
