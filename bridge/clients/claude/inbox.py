"""Posting to the inbox socket of an open Claude Code chat. It wakes an idle chat, and reaches a busy one mid-turn."""

import asyncio
import json
import re
import uuid
from pathlib import Path

from bridge.clients.shared.programs import own_socket
from rooms.home.refused import Refused

WRAPPER = "cross-session-message"
WRAPPER_TAG = re.compile(rf"<(?=[\s/]*{WRAPPER})", re.IGNORECASE)
WRITE_TIMEOUT_S = 5


class NoInbox(Refused):
    """The socket could not be reached. Nothing was sent."""


def permission_class(permission_mode: str) -> str | None:
    """How Claude classes a sender in this mode, as either client's hooks name it. None when it is not known."""
    if not permission_mode:
        return None
    return "bypass" if permission_mode == "bypassPermissions" else "prompting"


async def post(
    inbox: Path, session_id: str, text: str, *, sender: str, sender_mode: str = "", now: bool = False
) -> None:
    """Write one message. `sender_mode` is the sender's real permission mode, never the receiver's.

    Nothing comes back. Claude drops a message for another session id and an immediate repeat, and holds one from
    another permission class until the person approves it. With `now`, the running turn ends after its tool call.
    """
    frame = {
        "type": "user",
        "session_id": session_id,
        "from": "meat-proxy",
        "priority": "now" if now else "next",
        "msg_id": str(uuid.uuid4()),
        "message": {"role": "user", "content": wrapped(text, sender, sender_mode)},
    }
    try:
        path = own_socket(inbox)
        _, writer = await asyncio.wait_for(asyncio.open_unix_connection(path), WRITE_TIMEOUT_S)
    except OSError as error:
        raise NoInbox(f"the chat's inbox cannot be reached ({error}).") from None
    try:
        writer.write(json.dumps(frame).encode() + b"\n")
        writer.close()
        await asyncio.wait_for(writer.wait_closed(), WRITE_TIMEOUT_S)
    except OSError as error:
        writer.transport.abort()
        raise Refused(f"the chat's inbox broke off ({error!r}). Read the chat before you send it again.") from None


def wrapped(text: str, sender: str, sender_mode: str) -> str:
    name = re.sub(r"[^\w .-]", "_", sender)
    mode = f' from-mode="{kind}"' if (kind := permission_class(sender_mode)) else ""
    return f'<{WRAPPER} from="meat-proxy" from-name="{name}"{mode}>\n{WRAPPER_TAG.sub("&lt;", text)}\n</{WRAPPER}>'


def is_held(sender_mode: str, receiver_mode: str) -> bool:
    """Whether Claude asks its person first, unless their `crossSessionInbound` setting says otherwise."""
    return (permission_class(sender_mode) == "bypass") != (permission_class(receiver_mode) == "bypass")
