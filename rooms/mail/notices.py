"""Lines from the server to a chat, whether or not it has joined a room."""

from rooms.core import changes
from rooms.core.database import write
from rooms.mail import lines
from rooms.models import Chat, Notice

# Well inside what either client accepts from a hook, beside anything else that the hook says.
SHOWN_BYTES = 4_000
# So that any one notice fits, whatever its alphabet.
NOTICE_LENGTH = SHOWN_BYTES // 4 - 1


def tell(chat: Chat, text: str, *, wakes: bool = False) -> None:
    """Show it at the chat's next hook, once. The words must be the server's own, never another agent's."""
    with write():
        Notice.objects.get_or_create(chat=chat, text=text[:NOTICE_LENGTH], wakes=wakes)
        changes.announce(changes.of_chat(chat.pk), *([changes.WAKE] if wakes else []))


def take(chat: Chat) -> list[str]:
    if not chat.notices.exists():
        return []
    with write():
        waiting = list(chat.notices.order_by("pk"))
        shown = lines.fitting((notice.text for notice in waiting), SHOWN_BYTES)
        Notice.objects.filter(pk__in=[notice.pk for notice in waiting[: len(shown)]]).delete()
    return shown
