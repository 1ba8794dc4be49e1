"""Into a Codex chat: the app-server that holds it, else one that can open it, else its queue."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from bridge.clients.codex import app_server, chats, goals, images, sandbox, steering
from bridge.clients.codex.app_server import AppServer, Declined, NoDaemon
from bridge.clients.codex.queue import queue_message
from bridge.models import Job
from bridge.steering.order import Order
from bridge.steering.runner.delivery import Delivered, check_rights
from bridge.steering.runner.follower import Follower
from bridge.steering.runner.hosts import Hosts
from rooms.home.refused import Refused

hosts: Hosts[AppServer] = Hosts()


async def deliver(order: Order, held: AsyncExitStack) -> Delivered:
    async with hosts.lock(order.chat_id or str(order.id)), AsyncExitStack() as connections:
        host = hosts.running.get(order.chat_id)
        is_open = bool(order.chat_id) and chats.is_open(order.chat_id)
        await check_rights(order, is_open=is_open)
        if host and is_open:
            await held.enter_async_context(hosts.using(order.chat_id, host, order.id))
            how = await steering.send(host.process, order.chat_id, order.text, now=order.send_now)
            return Delivered(order.chat_id, how, into=host.first_job)
        daemon = await _daemon(connections)
        if daemon and order.chat_id in await app_server.loaded_threads(daemon):
            return Delivered(order.chat_id, await steering.send(daemon, order.chat_id, order.text, now=order.send_now))
        try:
            if not is_open:
                return await (_open_on(daemon, order) if daemon else _open_privately(order, held))
        except Declined as refusal:
            if not steering.held_elsewhere(refusal):
                raise
            await check_rights(order, is_open=True)
        await queue_message(order.chat_id, order.text)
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
    host = await hosts.start(steering.unattended_server(), order.id)
    try:
        chat_id = await _open(host.process, order)
    except BaseException:
        await host.stack.aclose()
        raise
    await held.enter_async_context(hosts.using(chat_id, host, order.id))
    await _start(host.process, chat_id, order)
    return Delivered(chat_id, "started")


async def _open(codex: AppServer, order: Order) -> str:
    allowed = order.rights or sandbox.rights_in(order.mode, order.cwd)
    assert allowed
    return await steering.open_chat(codex, order.chat_id, order.cwd, allowed)


async def _start(codex: AppServer, chat_id: str, order: Order) -> None:
    await steering.send(codex, chat_id, order.text, now=False)
    await Follower(order, chat_id).arrival()


@asynccontextmanager
async def _nearest_server(chat_id: str) -> AsyncIterator[AppServer]:
    """The one that holds the chat, if it can be reached. Any other can still read and write its records."""
    async with AsyncExitStack() as connections:
        await connections.enter_async_context(hosts.lock(chat_id))
        if host := hosts.running.get(chat_id):
            yield host.process
        else:
            yield await _daemon(connections) or await connections.enter_async_context(app_server.private())


async def change_goal(order: Order) -> str:
    if order.kind != Job.Kind.PAUSE:
        await check_rights(order, is_open=True)
    async with _nearest_server(order.chat_id) as codex:
        goal = await goals.change(codex, order.chat_id, order.kind, order.text)
        if order.chat_id in await app_server.loaded_threads(codex):
            return str(goal)
    if chats.is_open(order.chat_id):
        return f"{goal}\nAnother Codex process holds this chat, and may not act on the change until its next turn."
    return f"{goal}\nThe chat is closed and stays closed. `send_message` opens it."


async def collect_images(order: Order, chat_id: str, answer: str) -> str:
    async with _nearest_server(chat_id) as codex:
        items = await images.chat_items(codex, chat_id)
    found = await asyncio.to_thread(images.generated, chat_id, items)
    if not found:
        raise Refused(f"Codex made no image. Its image tool needs a ChatGPT login (`codex login`). It said: {answer}")
    return "\n".join(str(images.save(name, content, Path(order.dest_dir))) for name, content in found)
