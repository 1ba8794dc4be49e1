"""Attends Codex's open dialogs. Claude's are attended by their own parked hooks, which come back after a restart."""

import asyncio

from bridge import relays
from bridge.clients.codex import dialogs as codex
from rooms.core import changes
from rooms.core.database import in_database
from rooms.work import dialogs


async def run() -> None:
    await in_database(dialogs.unattend, dialogs.unclosed())
    running: dict[int, asyncio.Task[None]] = {}
    with changes.watching(dialogs.OPENED) as changed:
        async with asyncio.TaskGroup() as group:
            while True:
                running = {number: relay for number, relay in running.items() if not relay.done()}
                for dialog in await in_database(lambda: list(dialogs.unclosed(tool__in=codex.TOOLS))):
                    if dialog.pk not in running and dialog.agent.chat:
                        running[dialog.pk] = group.create_task(relays.to_codex(dialog, dialog.agent.chat.session_id))
                await changes.park(changed, None)
