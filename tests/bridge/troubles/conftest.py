import pytest

from rooms.members import chats
from rooms.models import Chat


@pytest.fixture
def peer(site, ember):
    yield site.agent("peer", ember).join()
    for chat in Chat.objects.all():  # So that no waiter is left parked.
        chats.end(chat, chats.Ending.CLOSED)
