"""OpenCode's chats, which are all in one database."""

from collections.abc import Iterator

from bridge.clients.opencode import folders
from bridge.clients.opencode.client import CLIENT
from bridge.clients.opencode.transcripts import messages, store
from bridge.clients.shared import hooked_chats
from bridge.transcripts.jsonl import Unread
from bridge.transcripts.saved_chat import Activity, App, SavedChat, as_title
from bridge.transcripts.turns import Entry


def chats() -> list[SavedChat]:
    return [
        SavedChat(CLIENT.name, chat_id, as_title(title), directory, updated_ms / 1000, folders.database())
        for chat_id, title, directory, updated_ms in store.sessions()
    ]


def saved_chat(chat_id: str) -> SavedChat | None:
    return next((chat for chat in chats() if chat.id == chat_id), None)


async def activities(chats: list[SavedChat]) -> list[Activity]:
    return await hooked_chats.activities(CLIENT.name, chats)


def newest_first(chat: SavedChat, unread: Unread) -> Iterator[Entry]:
    for message, parts in store.newest_first(chat.id):
        yield from reversed(messages.entries(message, parts))


APPS = [App(CLIENT.name, CLIENT.name, chats)]
