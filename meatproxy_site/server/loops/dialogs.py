"""Has each open dialog attended by its client, which passes on an answer from the board or the shell."""

import asyncio

from bridge.clients.capabilities import DIALOGS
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
                for dialog in await in_database(lambda: list(dialogs.unclosed())):
                    if dialog.pk not in running and (chat := dialog.agent.chat) and (own := DIALOGS.of(chat.client)):
                        running[dialog.pk] = group.create_task(own.attend(dialog, chat.session_id))
                await changes.park(changed, None)
