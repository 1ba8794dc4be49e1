"""Rows that only served a moment, and would otherwise pile up."""

from datetime import timedelta

from django.db.models.functions import Coalesce

from rooms import clock
from rooms.database import write
from rooms.models import Chat, HookedCall, Notice

# A call can sit at a permission prompt overnight, and a notice is stale by the next day.
KEEP_PENDING = timedelta(days=1)
# As long as Claude Code keeps a chat that could be resumed.
KEEP_CHATS = timedelta(days=30)


def forget_leftovers() -> None:
    now = clock.now()
    with write():
        HookedCall.objects.filter(at__lt=now - KEEP_PENDING).delete()
        Notice.objects.filter(created_at__lt=now - KEEP_PENDING).delete()
        unjoined = Chat.objects.filter(agents=None).annotate(last=Coalesce("hooked_at", "started_at"))
        unjoined.filter(last__lt=now - KEEP_CHATS).delete()
