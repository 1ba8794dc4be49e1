"""Into a Codex chat: the app-server that holds it, else one that can open it, else its queue."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from bridge.clients.codex import app_server, transcripts
from bridge.clients.codex.app_server import AppServer, Declined, NoDaemon
from bridge.clients.codex.steering import sandbox, turns
from bridge.steering.order import Delivered, Order, check_rights
from bridge.steering.rights import Rights
from bridge.steering.runner.follower import Follower
from bridge.steering.runner.hosts import Hosts

if TYPE_CHECKING:  # `goals` and `images` import this module, and load without Django.
    from rooms.models import Chat

MODES, DEFAULT_MODE = sandbox.MODES, sandbox.DEFAULT_MODE
rights, rights_in = sandbox.rights, sandbox.rights_in
could_have_written = sandbox.could_have_written

hosts: Hosts[AppServer] = Hosts()


def rights_as_caller(chat: "Chat") -> Rights | None:
    saved = transcripts.saved_chat(chat.session_id)
    own = rights(saved) if saved else None
    return own and own._replace(settings=())  # Codex reads them only as a chat opens.


def new_chat_id() -> str:
    return ""


async def deliver(order: Order, held: AsyncExitStack) -> Delivered:
    async with hosts.lock(order.chat_id or str(order.id)), AsyncExitStack() as connections:
        host = hosts.running.get(order.chat_id)
        is_open = bool(order.chat_id) and transcripts.is_open(order.chat_id)
        await check_rights(order, is_open=is_open)
        if host and is_open:
            hosts.keep(order.chat_id, host, order.id, held)
            how = await turns.send(host.process, order.chat_id, order.text, now=order.send_now)
            return Delivered(order.chat_id, how, into=host.first_job)
        daemon = await _daemon(connections)
        if daemon and order.chat_id in await app_server.loaded_threads(daemon):
            return Delivered(order.chat_id, await turns.send(daemon, order.chat_id, order.text, now=order.send_now))
        try:
            if not is_open:
                return await (_open_on(daemon, order) if daemon else _open_privately(order, held))
        except Declined as refusal:
            if "active writer" not in refusal.reason:  # Else another process has just opened it.
                raise
            await check_rights(order, is_open=True)
        await app_server.queue_message(order.chat_id, order.text)
        note = (
            "Another Codex process holds this chat, so it cannot be steered or interrupted: this runs as its next turn."
        )
        return Delivered(order.chat_id, "queued", note)


async def _daemon(connections: AsyncExitStack) -> AppServer | None:
    try:
        return await connections.enter_async_context(app_server.daemon())
    except NoDaemon:
        return None


async def _open_on(daemon: AppServer, order: Order) -> Delivered:
    chat_id = await _open(daemon, order)
    await _start(daemon, chat_id, order)
    return Delivered(chat_id, "started", f"It has no window. `codex resume {chat_id}` shows it and its questions.")


async def _open_privately(order: Order, held: AsyncExitStack) -> Delivered:
    host = await hosts.start(turns.unattended_server(), order.id)
    try:
        chat_id = await _open(host.process, order)
    except BaseException:
        await host.stack.aclose()
        raise
    hosts.keep(chat_id, host, order.id, held)
    await _start(host.process, chat_id, order)
    return Delivered(chat_id, "started")


async def _open(codex: AppServer, order: Order) -> str:
    allowed = order.rights or sandbox.rights_in(order.mode, order.cwd)
    assert allowed
    return await turns.open_chat(codex, order.chat_id, order.cwd, allowed)


async def _start(codex: AppServer, chat_id: str, order: Order) -> None:
    await turns.send(codex, chat_id, order.text, now=False)
    await Follower(order, chat_id).arrival()


@asynccontextmanager
async def nearest_server(chat_id: str) -> AsyncIterator[AppServer]:
    """The one that holds the chat, if it can be reached. Any other can still read and write its records."""
    async with AsyncExitStack() as connections:
        await connections.enter_async_context(hosts.lock(chat_id))
        if host := hosts.running.get(chat_id):
            yield host.process
        else:
            yield await _daemon(connections) or await connections.enter_async_context(app_server.private())
