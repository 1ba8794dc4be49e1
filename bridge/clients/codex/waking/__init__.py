"""Waking Codex: by `turn/start` on its app-server, else through its queue."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from bridge.clients.codex import app_server, processes
from bridge.clients.codex.app_server import AppServer, Declined, NoAnswer, NoDaemon, ProtocolChanged
from bridge.clients.codex.waking import windows
from bridge.clients.shared.programs import find_program
from bridge.waking.routes import Broken, NotSent, OpenChat, Route, Sighting
from rooms.home.refused import Refused
from rooms.mail.wakeups import Wakeup
from rooms.models import Chat

APP_SERVER, QUEUE = "app-server", "queue"
ROUTES = {APP_SERVER: Route("on the app-server"), QUEUE: Route("by the Stop hold, then Codex's queue")}
# After the app-server restarts, its windows take a few seconds to load their threads again.
RELOAD_S = 10
# A chat that ends while it is missing or doubted is never asked about again.
FORGOTTEN_S = 86400

_missing_since: dict[str, float] = {}
_doubted_since: dict[str, float] = {}


def needs_hold(chat: Chat) -> bool:
    return chat.wake_route != APP_SERVER


async def discover() -> list[OpenChat]:
    found, in_daemon = [], []
    with suppress(Refused):
        async with app_server.daemon() as codex:
            found = [
                OpenChat(each.id, each.cwd, each.name, not each.idle) for each in await windows.open_threads(codex)
            ]
            in_daemon = await app_server.loaded_threads(codex)
    elsewhere = await asyncio.to_thread(processes.all_threads)
    return found + [OpenChat(thread_id, cwd) for thread_id, cwd in elsewhere.items() if thread_id not in in_daemon]


async def look(chats: Sequence[Chat]) -> list[Sighting]:
    try:
        async with app_server.daemon() as codex:
            loaded = await app_server.loaded_threads(codex)
            return [await (_in_daemon(codex, chat) if chat.session_id in loaded else _outside(chat)) for chat in chats]
    except NoDaemon:
        return [await _outside(chat) for chat in chats]
    except NoAnswer:
        return [Sighting() for _ in chats]
    except (ProtocolChanged, Declined) as error:
        return [(await _by_process(chat))._replace(fault=(APP_SERVER, error.reason)) for chat in chats]


async def wake(chat: Chat, wakeup: Wakeup) -> bool:
    if chat.wake_route == QUEUE:
        try:
            find_program("codex")
        except Refused as missing:
            raise Broken(missing.reason) from None
        await app_server.queue_message(chat.session_id, wakeup.text)
        return False
    written = False
    try:
        async with app_server.daemon() as codex:
            await _refuse_if_closed(codex, chat.session_id)
            written = True
            await _start_turn(codex, chat.session_id, wakeup.text)
    except ProtocolChanged as error:
        raise Broken(error.reason) from None
    except Refused as error:
        if written:
            raise
        raise NotSent(error.reason) from None
    return True


async def _start_turn(codex: AppServer, thread_id: str, text: str) -> None:
    """On a thread that is still finishing its turn, this joins that turn."""
    notice = {"name": "notice", "namespace": "meat_proxy", "output": text}
    try:
        await codex.request("turn/start", threadId=thread_id, input=[], toolOutput=notice)
    except Declined as declined:
        # A thread that is compacting takes no input for now. One that is idle has no such reason.
        status, _ = await app_server.thread_status(codex, thread_id)
        raise (Broken if status == "idle" else NotSent)(declined.reason) from None


async def _refuse_if_closed(codex: AppServer, thread_id: str) -> None:
    """A closed chat would run unseen, and read the mail of the chat that follows it."""
    if not await windows.may_be_closed(codex, thread_id):
        _doubted_since.pop(thread_id, None)
    elif _seconds_in(_doubted_since, thread_id) < windows.UNLOAD_S:
        raise NotSent("its window seems to be closed")


async def _in_daemon(codex: AppServer, chat: Chat) -> Sighting:
    _missing_since.pop(chat.session_id, None)
    idle = None
    if chat.busy:
        try:
            idle = (await app_server.thread_status(codex, chat.session_id))[0] != "active"
        except Declined:  # Unloaded since it was listed.
            return Sighting()
    if APP_SERVER in chat.wake_faults:
        return (await _by_process(chat))._replace(idle=idle)
    return Sighting(is_open=True, route=APP_SERVER, idle=idle)


async def _outside(chat: Chat) -> Sighting:
    if chat.wake_route != APP_SERVER:
        return await _by_process(chat)
    if gone := _seconds_in(_missing_since, chat.session_id) >= RELOAD_S:
        del _missing_since[chat.session_id]
    return Sighting(gone=gone)


async def _by_process(chat: Chat) -> Sighting:
    """The queue also accepts a closed chat, and would run the notice whenever it is resumed."""
    holder = await asyncio.to_thread(processes.holder_of, chat.session_id, chat.pid)
    if not holder:
        return Sighting(route="")
    can_queue = not holder.is_headless and QUEUE not in chat.wake_faults
    return Sighting(is_open=True, route=QUEUE if can_queue else "", pid=holder.pid)


def _seconds_in(since: dict[str, float], thread_id: str) -> float:
    now = time.monotonic()
    for ended in [other for other, began in since.items() if now - began > FORGOTTEN_S]:
        del since[ended]
    return now - since.setdefault(thread_id, now)
