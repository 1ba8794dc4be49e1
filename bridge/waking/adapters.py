from bridge.clients.capabilities import WAKING
from rooms.models import Chat


def needs_hold(chat: Chat) -> bool:
    """Whether nothing could wake the chat once its turn is over."""
    waking = WAKING.of(chat.client)
    return not waking or waking.needs_hold(chat)
