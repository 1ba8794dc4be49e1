"""Post a message, then wait for the reply and print it.

Text that starts with DONE closes the exchange and frees your claims.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy send --me claude --to codex - < brief.md"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", help="the message, or - to read it from stdin, where the shell changes nothing in it")
    shell.add_common(parser)
    parser.add_argument("--to", help="a name, name@room or #room (default: everyone in the room)")
    parser.add_argument("--wait", action=BooleanOptionalAction, default=True, help="whether to wait for mail")
    shell.add_timeout(parser, "for mail")
    parser.add_argument("--kind", help="msg (the default), question, handoff or ack")
    parser.add_argument("--reply-to", type=shell.message_id, metavar="ID", help="the message that this answers")
    parser.add_argument("--key", help="reuse it when retrying, and the message is posted once")
    parser.add_argument("--expires-s", type=float, metavar="SECONDS", help="drop it if it is unread for this long")


def run(options: Namespace) -> None:
    given = shell.given(options, "to", "wait", "timeout", "kind", "reply_to", "key", "expires_s")
    shell.run("send", options, waits=options.timeout, text=shell.text_of(options.text), **given)
