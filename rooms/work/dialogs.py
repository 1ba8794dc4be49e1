"""A client's own dialog, shown as asks for as long as something stands by to pass the answers on."""

import asyncio
from collections.abc import Sequence

from django.db.models import QuerySet

from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.home import limits
from rooms.mail import notices
from rooms.members import agents
from rooms.models import Ask, Chat, Dialog
from rooms.work import asks
from rooms.work.asks import Question

OPENED = "dialogs"
# A person must see all of what they answer, so a larger dialog is left to the terminal, and never cut short.
MOST_QUESTIONS = 10
MOST_CHARACTERS = 100_000


def begin(chat: Chat, tool: str, key: str, questions: Sequence[Question]) -> Dialog | None:
    """Note a dialog of a chat that has joined. It stays out of sight until it is attended."""
    members = agents.members_of(chat)
    texts = [text for each in questions for text in (each.text, each.detail, *each.options)]
    fits = len(questions) <= MOST_QUESTIONS and sum(map(len, texts)) <= MOST_CHARACTERS
    if not (members and questions and fits and all(text == limits.storable(text) for text in texts)):
        return None
    agent = max(members, key=lambda member: member.seen_at or clock.now())
    with write():
        dialog = Dialog.objects.create(agent=agent, tool=tool, key=key)
        for question in questions:
            asks.add(agent, question, dialog)
        changes.announce(OPENED)
    return dialog


def unclosed(**conditions: object) -> QuerySet[Dialog]:
    return Dialog.objects.select_related("agent__room", "agent__chat").filter(closed_at=None, **conditions)


async def answers(dialog: Dialog) -> list[Ask]:
    """Show the dialog, and wait until all its asks are answered. An empty list means that they never will be."""
    # Without Redis, OPENED is polled for and an agent's topic is not.
    with changes.watching(changes.of_agent(dialog.agent_id), OPENED) as changed:
        try:
            while (found := await in_database(_attend, dialog)) is None:
                await changes.park(changed, None)
        finally:
            await asyncio.shield(in_database(unattend, unclosed(pk=dialog.pk)))
    return found


def unattend(found: QuerySet[Dialog]) -> None:
    """Nothing could pass an answer on, so none must be asked for."""
    _update(found.filter(attended=True), attended=False)


def take(dialog: Dialog, answered: Sequence[Ask]) -> bool:
    """Close the dialog ahead of passing its answers on, so that no restart or second server passes them twice."""
    with write():
        if not (answered and unclosed(pk=dialog.pk).exists()):
            return False
        _update(unclosed(pk=dialog.pk), attended=False, closed_at=clock.now())
        for ask in answered:
            text = f"{ask.answered_by} answered #{ask.message_id} in {dialog.agent.name}'s dialog: {ask.answer}"
            notices.record(dialog.agent.room, text)
    return True


def close(found: QuerySet[Dialog]) -> None:
    """These are over without an answer from here. One that came too late is not passed off as given."""
    with write():
        for dialog in found:
            _update(unclosed(pk=dialog.pk), attended=False, closed_at=clock.now())
            asks.close(dialog.asks.all(), Ask.Ending.CLOSED)
            if dialog.asks.filter(ending=Ask.Ending.ANSWERED).update(ending=Ask.Ending.CLOSED):
                late = f"An answer did not reach {dialog.agent.name}: its dialog was closed or dismissed first."
                notices.record(dialog.agent.room, late)


def _attend(dialog: Dialog) -> list[Ask] | None:
    with write():
        found = unclosed(pk=dialog.pk, agent__left_at=None)
        its_asks = list(dialog.asks.order_by("raised_at"))
        if not found.exists() or any(ask.ending == Ask.Ending.DISMISSED for ask in its_asks):
            close(unclosed(pk=dialog.pk))
            return []
        if all(ask.ending == Ask.Ending.ANSWERED for ask in its_asks):
            return its_asks
        _update(found.filter(attended=False), attended=True)
        for ask in its_asks:
            if not ask.message_id:
                asks.record(ask)
    return None


def _update(found: QuerySet[Dialog], **values: object) -> None:
    with write():
        for dialog in list(found):
            Dialog.objects.filter(pk=dialog.pk).update(**values)
            changes.announce(changes.of_room(dialog.agent.room_id), changes.of_agent(dialog.agent_id))
