"""Print your unread messages, waiting for one if there are none.

A filter leaves other mail unread. The human's messages pass every filter.
"""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy wait --me claude --timeout 100"


def add_arguments(parser: ArgumentParser) -> None:
    shell.add_common(parser)
    shell.add_timeout(parser, "for mail; 0 only checks")
    parser.add_argument("--sender", metavar="NAME", help="only mail from this agent")
    parser.add_argument("--kind", help="only this kind; claim or release waits for those events")
    parser.add_argument("--after", type=shell.message_id, metavar="ID", help="replay your mail after this message")


def run(options: Namespace) -> None:
    shell.run("wait", options, waits=options.timeout, **shell.given(options, "timeout", "sender", "kind", "after"))
