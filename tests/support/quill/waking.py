"""An idle Quill chat watches a file, its bell, and starts a turn with what is written there."""

import asyncio
from pathlib import Path

from bridge.waking.routes import Route, Sighting
from tests.support.quill import BELL

ROUTES = {"bell": Route("by its bell")}


def needs_hold(chat):
    return BELL not in chat.environment


async def discover():
    return []


async def look(chats):
    return [Sighting(route="" if needs_hold(chat) else "bell") for chat in chats]


async def wake(chat, wakeup):
    await asyncio.to_thread(Path(chat.environment[BELL]).write_text, wakeup.text)
    return True
