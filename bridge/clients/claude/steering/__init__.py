"""Into a Claude chat: the process that the runner keeps for it, else its inbox, else a new process."""

import asyncio
import uuid
from contextlib import AsyncExitStack

from bridge.clients.claude import inbox, sessions, transcripts
from bridge.clients.claude.steering import headless, project
from bridge.clients.claude.steering.headless import HeadlessClaude
from bridge.clients.claude.transcripts import rows
from bridge.steering.order import Delivered, Order, check_rights
from bridge.steering.project_settings import SettingsFile
from bridge.steering.rights import Level, Rights
from bridge.steering.runner.follower import Follower
from bridge.steering.runner.hosts import Hosts
from bridge.transcripts.saved_chat import SavedChat
from bridge.transcripts.turns import Turn
from rooms.home.refused import Refused
from rooms.models import Chat

MODES = {
    "plan": Level.READS,
    "dontAsk": Level.ASKS,
    "default": Level.ASKS,
    "acceptEdits": Level.EDITS,
    "auto": Level.MODEL_DECIDES,
    "bypassPermissions": Level.ANYTHING,
}
DEFAULT_MODE = "default"
# Starting takes a second or two, and up to 30 more if one of the user's MCP servers hangs.
START_S = 120

hosts: Hosts[HeadlessClaude] = Hosts()


def rights_in(mode: str, cwd: str) -> Rights | None:
    return Rights(mode, MODES[mode], (cwd,), False, project.settings(cwd)) if mode in MODES and cwd else None


def rights(chat: SavedChat) -> Rights | None:
    return rights_in(rows.permission_mode(chat.transcript), chat.cwd) if chat.transcript else None


def rights_as_caller(chat: Chat) -> Rights | None:
    saved = transcripts.saved_chat(chat.session_id)
    if chat.permission_mode:  # Its hook has just said so. The file lags.
        own = rights_in(chat.permission_mode, saved.cwd if saved else chat.cwd)
    else:
        own = rights(saved) if saved else None
    return own and own._replace(settings=project.live_settings(own.folders[0]))


def could_have_written(file: SettingsFile) -> bool:
    return False  # Its chats have no sandbox to get out of.


def new_chat_id() -> str:
    return str(uuid.uuid4())


async def deliver(order: Order, held: AsyncExitStack) -> Delivered:
    async with hosts.lock(order.chat_id):
        host = hosts.running.get(order.chat_id)
        if host and host.process.exited:
            await hosts.retire(order.chat_id, host)
            host = None
        session = sessions.live_session(order.chat_id)
        await check_rights(order, is_open=bool(host or session))
        if host:
            hosts.keep(order.chat_id, host, order.id, held)
            how = "started" if not host.process.busy else "interrupted" if order.send_now else "steered"
            result = host.process.send(order.text, now=order.send_now)
            return Delivered(order.chat_id, how, into=host.first_job, result=result)
        if session:
            return await _post(order, session)
        process = headless.run(order.chat_id, order.cwd, order.mode, resume=not order.is_new_chat)
        host = await hosts.start(process, order.id)
        hosts.keep(order.chat_id, host, order.id, held)
        result = host.process.send(order.text)
        await _await_start(order, host.process, result)
        return Delivered(order.chat_id, "started", result=result)


async def _await_start(order: Order, claude: HeadlessClaude, result: asyncio.Future[Turn]) -> None:
    try:
        await asyncio.wait_for(claude.started.wait(), START_S)
    except TimeoutError:
        raise Refused(f"`claude -p` did not start within {START_S} s. Run it by hand to see why.") from None
    if not result.done():
        await Follower(order).arrival()
    elif result.result().outcome == "failed":
        raise Refused(result.result().error)


async def _post(order: Order, session: sessions.LiveSession) -> Delivered:
    if not session.inbox:
        raise Refused("the chat is open but has no inbox, and resuming it would fork it. Close it, or update Claude.")
    await inbox.post(
        session.inbox, session.id, order.text, sender=order.sender, sender_mode=order.sender_mode, now=order.send_now
    )
    if inbox.is_held(order.sender_mode, order.mode):
        return Delivered(session.id, "waiting on approval", "Claude holds it until its person accepts it in that chat.")
    if session.status == "waiting":
        return Delivered(session.id, "waiting on approval", "It is read once the person answers the chat's dialog.")
    if session.is_idle:
        return Delivered(session.id, "started")
    note = "An open chat cannot be interrupted: it reads this after its tool call." if order.send_now else ""
    return Delivered(session.id, "steered", note)
