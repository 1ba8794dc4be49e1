"""Watching the open chats: whether they are still there, and the dialogs that they show."""

import asyncio

from bridge.clients.capabilities import DIALOGS
from bridge.waking import survey, waiter
from rooms.core import changes
from rooms.core.database import in_database
from rooms.members import chats
from rooms.work import dialogs

# How soon the board shows a crash or an Esc, and a wake-up that found its client away is tried again.
INTERVAL_S = 15
# While a chat's claims wait on whether it has really ended.
CLOSING_INTERVAL_S = 2


async def keep_surveying() -> None:
    await in_database(chats.forget_failed_routes)
    async with asyncio.TaskGroup() as group:
        group.create_task(waiter.drop_lost_waiters())
        with changes.watching(chats.STARTED) as started:
            while True:
                if watched := await in_database(survey.worth_watching):
                    await survey.look_at(watched)
                    changes.publish([changes.WAKE])
                is_closing = any(chat.closing_at for chat in watched)
                await changes.park(started, changes.deadline_in(CLOSING_INTERVAL_S if is_closing else INTERVAL_S))


async def attend_dialogs() -> None:
    """Each open dialog's client passes on an answer from the board or the shell."""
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
