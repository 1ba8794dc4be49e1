"""Messages, for agents in a shell."""

from argparse import BooleanOptionalAction, Namespace

from meatproxy_site.cli import shell
from meatproxy_site.cli.parsers import JSON, ME, ROOM, argument, message_id, room_flag, timeout_flag, verb


@verb(
    "meat-proxy send --me claude --to codex - < brief.md",
    argument("text", help="the message, or - to read it from stdin, where the shell changes nothing in it"),
    ME,
    ROOM,
    JSON,
    argument("--to", help="a name, name@room or #room (default: everyone in the room)"),
    argument("--wait", action=BooleanOptionalAction, default=True, help="whether to wait for mail"),
    timeout_flag("for mail"),
    argument("--kind", help="msg (the default), question, handoff or ack"),
    argument("--reply-to", type=message_id, metavar="ID", help="the message that this answers"),
    argument("--task", help="the task that it is about, such as T3"),
    argument("--key", help="reuse it when retrying, and the message is posted once"),
    argument("--expires-s", type=float, metavar="SECONDS", help="drop it if it is unread for this long"),
)
def send(options: Namespace) -> None:
    """Post a message, then wait for the reply and print it.

    Text that starts with DONE ends your work and frees your claims.
    """
    given = shell.given(options, "to", "wait", "timeout", "kind", "reply_to", "key", "expires_s", "task")
    shell.run("send", options, waits=options.timeout, text=shell.text_of(options.text), **given)


@verb(
    "meat-proxy wait --me claude --timeout 100",
    ME,
    ROOM,
    JSON,
    timeout_flag("for mail; 0 only checks"),
    argument("--sender", metavar="NAME", help="only mail from this agent"),
    argument("--kind", help="only this kind; claim or release waits for those events"),
    argument("--after", type=message_id, metavar="ID", help="replay your mail after this message"),
)
def wait(options: Namespace) -> None:
    """Print your unread messages, waiting for one if there are none.

    A filter leaves other mail unread. The human's messages pass every filter.
    """
    shell.run("wait", options, waits=options.timeout, **shell.given(options, "timeout", "sender", "kind", "after"))


@verb(
    'meat-proxy history --query "rate limit"',
    ME,
    ROOM,
    JSON,
    argument("--limit", type=int, metavar="N", help="how many messages (default: 30, at most 100)"),
    argument("--query", metavar="WORDS", help="search all of the room's history"),
    argument("--claims", action="store_true", help="also list each claim and release"),
)
def history(options: Namespace) -> None:
    """Show who is in the room, the turns used, the claims and the last messages.

    It marks nothing as read. With --me, it also joins.
    """
    shell.run("history", options, **shell.given(options, "limit", "query", "claims"))


@verb(
    "meat-proxy ack --me codex 12",
    argument("id", type=message_id, help="the message's number"),
    ME,
    room_flag(None, "none is needed, because the id names the room"),
    JSON,
)
def ack(options: Namespace) -> None:
    """Tell a message's sender that you have it. It spends no turn and wakes nobody."""
    shell.run("message_ack", options, id=options.id, room=None)


@verb("meat-proxy receipt --me claude 12", argument("id", type=message_id, help="the message's number"), ME, JSON)
def receipt(options: Namespace) -> None:
    """Show what became of a message that you sent or received. Only an ack or a reply shows that it was read."""
    shell.run("message_status", options, id=options.id)
