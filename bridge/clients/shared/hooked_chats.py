"""Which chats are open, for a client that keeps no list of them: those whose hooks have fired."""

from bridge.transcripts.saved_chat import Activity, SavedChat
from bridge.waking.routes import OpenChat
from rooms.core.database import in_database
from rooms.home.trouble import TroubleKind
from rooms.members import chats
from rooms.models import Chat


async def discover(client: str) -> list[OpenChat]:
    return [OpenChat(chat.session_id, chat.cwd, busy=chat.busy) for chat in await in_database(_open_chats, client)]


async def activities(client: str, saved: list[SavedChat]) -> list[Activity]:
    open_now = {chat.session_id: _activity(chat) for chat in await in_database(_open_chats, client)}
    return [open_now.get(chat.id, "closed") for chat in saved]


def _open_chats(client: str) -> list[Chat]:
    known = Chat.objects.filter(client=client, machine="", ended_at=None).exclude(hooked_at=None)
    return list(filter(chats.is_alive, known))


def _activity(chat: Chat) -> Activity:
    return "waiting on approval" if chat.trouble == TroubleKind.APPROVAL else "busy" if chat.busy else "idle"
