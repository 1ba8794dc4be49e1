"""Requests whose window closed with nobody there, and opening one again."""

from django.db.models import Exists, OuterRef, QuerySet

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import notices
from rooms.members import pauses
from rooms.models import Chat
from secrets_gate import requests
from secrets_gate.models import SecretRequest, new_reply_id


def find() -> QuerySet[SecretRequest]:
    """Those that have not been asked again. A confirmation has no fingerprint: its job has failed for good."""
    again = SecretRequest.objects.filter(fingerprint=OuterRef("fingerprint"), pk__gt=OuterRef("pk"))
    expired = SecretRequest.objects.filter(
        status=SecretRequest.Status.EXPIRED, finished_at__gt=clock.now() - requests.KEPT, chat__ended_at=None
    )
    return expired.exclude(fingerprint="").filter(~Exists(again))


def reopen(pk: int) -> None:
    """It is asked afresh, under the reply_id that its agent may have, and its chat is told to collect the result."""
    with write():
        if not (old := find().filter(pk=pk).first()):
            raise Refused("that request has been asked again, or its chat has ended. Nothing was opened.")
        if old.chat and (pause := pauses.of_chat(old.chat)):
            raise Refused(f"you have paused {pause}, so its command cannot run. Resume first.")
        reply_id = old.reply_id
        store(old, reply_id=new_reply_id(), collected_at=clock.now())
        SecretRequest.objects.create(chat=old.chat, shown=old.shown, fingerprint=old.fingerprint, reply_id=reply_id)
        changes.announce(requests.TOPIC)
        _tell(old.chat, reply_id)


def _tell(chat: Chat | None, reply_id: str) -> None:
    if chat:
        news = "the human is back, and has opened the window of your expired request again."
        notices.tell(chat, f'{news} Call read_reply(reply_id="{reply_id}") for its result.', wakes=True)
