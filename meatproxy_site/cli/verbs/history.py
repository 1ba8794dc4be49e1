"""Show who is in the room, the turns used, the claims and the last messages.

It marks nothing as read. With --me, it also joins.
"""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell

EXAMPLE = 'meat-proxy history --query "rate limit"'


def add_arguments(parser: ArgumentParser) -> None:
    shell.add_common(parser, me_required=False)
    parser.add_argument("--limit", type=int, metavar="N", help="how many messages (default: 30, at most 100)")
    parser.add_argument("--query", metavar="WORDS", help="search all of the room's history")


def run(options: Namespace) -> None:
    shell.run("history", options, **shell.given(options, "limit", "query"))
