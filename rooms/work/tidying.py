"""Rows that only served a while, and would otherwise pile up."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from rooms import clock
from rooms.core.database import write
from rooms.members import workplaces
from rooms.models import Agent, Ask, Chat, Delivery, Dialog, HookedCall, Message, Notice, Pause, Task

# A call can sit at a permission prompt overnight, and a notice is stale by the next day.
KEEP_PENDING = timedelta(days=1)
# Work that was cut short on Friday is still in view on Monday.
FOLD_ENDED_AFTER = timedelta(days=4)
# As long as Claude Code keeps a chat that could be resumed, and ask after what it had begun.
KEEP_FINISHED = timedelta(days=30)


def forget_leftovers() -> None:
    workplaces.forget_removed()
    stale, long_ago = clock.now() - KEEP_PENDING, clock.now() - KEEP_FINISHED
    with write():
        HookedCall.objects.filter(at__lt=stale).delete()
        Notice.objects.filter(created_at__lt=stale).delete()
        Dialog.objects.filter(closed_at__lt=long_ago).delete()
        Ask.objects.filter(closed_at__lt=long_ago, dialog=None).delete()
        _forget_names(long_ago)
        unjoined = Chat.objects.filter(agents=None).annotate(last=Coalesce("hooked_at", "started_at"))
        unjoined.filter(last__lt=long_ago).delete()


def _forget_names(long_ago: datetime) -> None:
    """Those of agents that are long gone, once neither the transcript nor a task refers to them."""
    gone = Q(left_at__lt=long_ago) | Q(chat=None, left_at=None) & (Q(seen_at__lt=long_ago) | Q(seen_at=None))
    own = {"agent": OuterRef("pk")}
    uses = (
        Message.objects.filter(sender=OuterRef("pk")),
        Delivery.objects.filter(**own),
        Pause.objects.filter(**own),
        Ask.objects.open().filter(**own),
        *(Task.objects.filter(**{role: OuterRef("pk")}) for role in ("owner", "lead")),
    )
    Agent.objects.filter(gone, *(~Exists(use) for use in uses)).delete()
