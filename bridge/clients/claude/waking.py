"""Waking Claude Code: by its `asyncRewake` waiter, else through its inbox socket."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from bridge.clients.claude import inbox, sessions, troubles
from bridge.clients.claude.client import JOB_VARIABLE
from bridge.clients.claude.sessions import LiveSession
from bridge.waking.routes import REWAKE, Broken, OpenChat, Route, Sighting
from rooms import clock
from rooms.mail.wakeups import Wakeup
from rooms.members import names
from rooms.models import Chat

INBOX = "inbox"
ROUTES = {
    REWAKE: Route("by a background hook", "the background hook ended, but no turn started."),
    INBOX: Route(
        "through the inbox socket",
        "a notice started no turn. Claude may be holding it for your approval, or refusing it.",
    ),
}
# How soon after its last hook `claude -p` is gone.
EXITS_WITHIN = timedelta(seconds=3)
INBOX_VARIABLE = "CLAUDE_CODE_MESSAGING_SOCKET"


def takes_a_waiter(chat: Chat) -> bool:
    """Under `claude -p` a background hook is not in the background: it keeps the run from ending."""
    return _is_attended(chat) and REWAKE not in chat.wake_faults


def route_without_waiter(chat: Chat) -> str:
    has_inbox = chat.environment.get(INBOX_VARIABLE) and INBOX not in chat.wake_faults
    return INBOX if has_inbox else ""


def needs_hold(chat: Chat) -> bool:
    return not takes_a_waiter(chat) and not (_is_attended(chat) and chat.wake_route)


async def discover() -> list[OpenChat]:
    live = await asyncio.to_thread(sessions.live_sessions)
    return [
        OpenChat(each.id, each.cwd, each.name, None if each.is_idle is None else not each.is_idle)
        for each in live
        if not each.parked_job
    ]


async def look(chats: Sequence[Chat]) -> list[Sighting]:
    def read() -> list[Sighting]:
        by_pid = {session.pid: session for session in sessions.live_sessions()}
        return [_sighting(chat, by_pid.get(chat.pid or 0)) for chat in chats]

    return await asyncio.to_thread(read)


async def wake(chat: Chat, wakeup: Wakeup) -> bool:
    # The frame names the session, so Claude drops it if the socket has come to belong to another chat.
    socket = Path(chat.environment.get(INBOX_VARIABLE, ""))
    try:
        await inbox.post(
            socket, chat.session_id, wakeup.text, sender=names.SERVER, sender_mode=_sender_mode(chat, wakeup)
        )
    except inbox.NoInbox as error:
        raise Broken(error.reason) from None
    return False


def _is_attended(chat: Chat) -> bool:
    """It has a terminal, if only one in the background, and so stays open between turns."""
    said = chat.environment
    is_in_background = said.get(JOB_VARIABLE) and said.get("CLAUDE_CODE_ENTRYPOINT") == "cli"
    return bool(said.get("CLAUDE_CODE_SESSION_ATTENDED") == "1" or is_in_background)


def _has_outlived_a_turn(chat: Chat) -> bool:
    """As a headless Claude does that is driven by another program, such as an editor."""
    return bool(not chat.busy and chat.prompted_at and chat.hooked_at and chat.hooked_at < clock.now() - EXITS_WITHIN)


def _sighting(chat: Chat, session: LiveSession | None) -> Sighting:
    route = route_without_waiter(chat) if _is_attended(chat) or _has_outlived_a_turn(chat) else None
    if not session:
        return Sighting(route=route)
    if session.id != chat.session_id:
        # The entry lags behind the hooks of the chat that /clear has just started.
        return Sighting(gone=bool(chat.hooked_at and session.written_at > chat.hooked_at))
    idle = session.is_idle
    if idle and troubles.record_in(chat.transcript).failure:  # It was not Esc.
        return Sighting(route=route, idle=idle)
    return Sighting(route=route, idle=idle, interrupted_at=session.written_at if idle else None)


def _sender_mode(chat: Chat, wakeup: Wakeup) -> str:
    """Of several senders, one of another class than the chat's, so that none gets past its inbound controls."""
    own = inbox.permission_class(chat.permission_mode)
    return max(wakeup.sender_modes, key=lambda mode: (inbox.permission_class(mode) != own, mode), default="")
