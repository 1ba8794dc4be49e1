"""A parked wait for mail. It holds no thread and no connection, and a cancelled one consumes nothing."""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database, store, write
from rooms.home import limits
from rooms.home.config import config
from rooms.home.faults import Unavailable
from rooms.home.refused import Refused
from rooms.mail import inboxes, troubles, turns
from rooms.mail.inboxes import Mail, Wanted
from rooms.members import pauses
from rooms.models import Agent, Chat, Delivery, Message

# A full disk fails at once, so the tries need a pause between them.
RETRY_S = 1
# The ticket of an agent whose chat is held at its Stop hook.
HOLD_TICKET = "hold"


@dataclass
class Wait:
    agent: Agent
    timeout: float
    wanted: Wanted = inboxes.ANY
    await_receipt: bool = False
    # A `send` is waiting for news. Old mail and acks ride along with it, but do not end the wait.
    news_only: bool = False
    budget: int = field(default_factory=limits.rows_bytes)
    ticket: str = field(default_factory=lambda: f"{config().port}:{secrets.token_hex(8)}")
    parked: bool = field(default=False, init=False)

    async def run(self) -> Mail:
        topics = [changes.of_agent(self.agent.pk), changes.PAUSES]
        if self.wanted.kind in Message.EVENTS:
            topics.append(changes.of_room(self.agent.room_id))
        deadline = changes.deadline_in(self.timeout)
        with changes.watching(*topics) as changed:
            try:
                mail = await take_unless_cancelled(self._begin)
                while mail is None:
                    in_time = await changes.park(changed, deadline)
                    mail = await take_unless_cancelled(partial(self._look_again, last=not in_time))
            except (asyncio.CancelledError, Refused):
                await asyncio.shield(self._leave())
                raise
        return mail

    async def _leave(self) -> None:
        try:
            await in_database(self._stop_listening)
        except Unavailable:
            _unrecorded.add(self)

    def _begin(self) -> Mail | None:
        with write():
            if self.wanted.after:
                inboxes.note_seen(self.agent, self.wanted.after)
            due = inboxes.unread(self.agent, self.wanted)
            at_once = not self.timeout or (self._is_news(due) if self.news_only else bool(due))
            sender = self.wanted.sender_key
            if (not at_once or (sender and not due)) and troubles.tell_new_waiter(self.agent, sender):
                due, at_once = inboxes.unread(self.agent, self.wanted), True
            until = None if at_once else clock.now() + timedelta(seconds=self.timeout)
            mail = self._take(due) if at_once else None
            unsure = mail.unsure if mail else None
            Agent.objects.filter(pk=self.agent.pk).update(
                wait_ticket=self.ticket, listening_until=until, last_read=unsure, waits_for=sender
            )
            if self.agent.listening_until:
                changes.announce(*self.agent.topics)  # The older wait finds that its ticket is gone.
            if mail:
                return mail
            changes.announce(changes.of_room(self.agent.room_id))
        self.parked = True
        return None

    def _look_again(self, *, last: bool) -> Mail | None:
        with write():
            pauses.refuse_if_paused(self.agent)
            due = inboxes.unread(self.agent, self.wanted)
            if Agent.objects.filter(pk=self.agent.pk, wait_ticket=self.ticket).exists():
                if not (last or self._is_news(due)):
                    return None
                mail = self._take(due)
                store(self.agent, listening_until=None, seen_at=clock.now(), last_read=mail.unsure)
                return mail
        return Mail(notes=["This wait is over: a newer one took its place, or you left the room."], interrupted=True)

    def _is_news(self, due: list[Delivery]) -> bool:
        return len(due) > limits.PAGE or any(each.wakes or each.message.kind == self.wanted.kind for each in due)

    def _take(self, due: list[Delivery]) -> Mail:
        deliver = partial(inboxes.deliver, self.agent, await_receipt=self.await_receipt)
        mail = deliver(due, budget=self.budget)
        if due and not mail.rows:  # It is over the client's limit, and would hold up the inbox for ever. It goes alone.
            mail = deliver(due[:1], budget=limits.MAIL_BYTES)
            mail.more = len(due) > 1
            mail.notes += [inboxes.MORE] * mail.more
        if not due:
            mail.notes += turns.why_silent(self.agent.room)
        if self.agent.missed_some:
            mail.notes.append("Other messages came before you joined: `history` shows them.")
            store(self.agent, missed_some=False)
        return mail

    def _stop_listening(self) -> None:
        with write():
            if Agent.objects.filter(pk=self.agent.pk, wait_ticket=self.ticket).exists():
                store(self.agent, listening_until=None, seen_at=clock.now())
                changes.announce(changes.of_room(self.agent.room_id))


class UnrecordedWaits:
    """Waits that ended while the database was unusable. Until that is recorded, nobody would wake their agents."""

    def __init__(self) -> None:
        self._waits: list[Wait] = []
        self._retrying: asyncio.Task[None] | None = None

    def add(self, wait: Wait) -> None:
        if wait.parked:
            self._waits.append(wait)
            if not self._retrying or self._retrying.done():
                self._retrying = asyncio.create_task(self._retry())

    async def _retry(self) -> None:
        while self._waits:
            try:
                await in_database(self._waits[0]._stop_listening)
                del self._waits[0]
            except Unavailable:
                await asyncio.sleep(RETRY_S)
        changes.publish([changes.WAKE])


_unrecorded = UnrecordedWaits()


async def take_unless_cancelled(take: Callable[[], Mail | None]) -> Mail | None:
    """Run a read that consumes mail. If the caller is cancelled meanwhile, the mail goes back."""
    taken: Mail | None = None

    def take_and_keep() -> Mail | None:
        nonlocal taken
        taken = take()
        return taken

    try:
        return await asyncio.shield(in_database(take_and_keep))
    except asyncio.CancelledError:
        # Queued right behind the read, where neither a second cancel nor the next wait can come between.
        await asyncio.shield(in_database(lambda: inboxes.put_back(taken) if taken else None))
        raise


def end_waits(chat: Chat) -> bool:
    """Make the chat's parked calls return with no mail. A hold is left alone. False if none was parked."""
    with write():
        parked = list(chat.agents.filter(listening_until__gt=clock.now()).exclude(wait_ticket=HOLD_TICKET))
        for agent in parked:
            store(agent, wait_ticket="", listening_until=None)
            changes.announce(changes.of_room(agent.room_id), *agent.topics)
    return bool(parked)
