"""What happens at the turn cap: the message is kept, those who wait are told, and a person lets them go on."""

from django.db.models import Q

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import awaited, kept, messages, notices, parts, turns
from rooms.mail.messages import Capped
from rooms.members import agents, presence
from rooms.models import Agent, Chat, Delivery, Exchange, Message, Room

WAY_ON = "the human lets you go on, with Keep going on the board or a prompt in a member's chat"
HOURLY = "The hourly limit is reached"


def keep(capped: Capped) -> Refused:
    """Keep the refused message. Returns the refusal, to be raised once the write has been committed."""
    message, audience, exchange = capped
    with write():
        store(exchange, capped_at=exchange.capped_at or clock.now())
        is_kept = kept.keep(message, audience, exchange.task)
        _tell_those_who_wait(exchange, message, audience.agents)
        changes.announce(changes.of_room(exchange.room_id))
    reached = f"turn cap reached {turns.scope(exchange)} ({turns.used(exchange)})."
    if not is_kept:
        return Refused(f"{reached} This message is not kept, as {kept.MOST} of yours are. Send it once {WAY_ON}.")
    return Refused(
        f"{reached} Your message is kept, and is delivered when {WAY_ON}. "
        "Do not send it again. Tell your user, then call wait or end your turn."
    )


def tell_of_a_full_hour(sender: Agent, refusal: turns.HourIsFull) -> None:
    """Whoever waits on the sender, once in the hour. Keeping its message would let a loop outrun the limit."""
    text = (
        f"{HOURLY}: {refusal.news}. One from {sender.name} was refused, and is not kept. "
        f"Tell your user, or ask for it again in {refusal.time_left}."
    )
    with write():
        if not Agent.objects.filter(pk=sender.pk, left_at=None).exists():  # The refused call was its first.
            return
        lately = Message.objects.filter(kind=Message.Kind.NOTICE, created_at__gt=clock.now() - turns.HOUR, sender=None)
        told = lately.filter(room=sender.room, text__startswith=HOURLY).values_list("recipient_name", flat=True)
        for waiter in awaited.waiters_on(sender):
            if waiter.room == sender.room and waiter.name not in told:
                _tell(waiter, text, turns.current(sender.room))


def person_typed(chat: Chat) -> None:
    """A person is at this chat, so its rooms get a fresh exchange. Where nothing is under way, none is begun."""
    own = Agent.objects.filter(chat=chat, left_at=None)
    for room in Room.objects.filter(Q(pk__in=own.values("room")) | Q(pk__in=own.values("kept_messages__room"))):
        with write():
            messages.reset_tasks(room)
            exchange = turns.current(room)
            if (exchange and exchange.turns) or room.kept_messages.exists():
                if exchange and exchange.capped_at:
                    notices.record(room, f"A prompt typed into {agents.name_of(chat, room)}'s chat lifted the cap.")
                messages.deliver_kept(turns.reset(room))


def _tell_those_who_wait(exchange: Exchange, refused: Message, meant_for: list[Agent]) -> None:
    """Its recipients, the opener and whoever is parked in the room, each once for this cap."""
    parked = agents.in_room(exchange.room_id).filter(listening_until__gt=clock.now())
    listening = [] if exchange.task else parked  # A task's cap stops nobody else.
    notified = Delivery.objects.filter(turns.OF_THE_CAP, message__exchange=exchange)
    notified = notified.exclude(message__text__startswith=HOURLY)
    told = {refused.sender_id, *notified.values_list("agent_id", flat=True)}
    text = (
        f"The turn cap is reached {turns.scope(exchange)} ({turns.used(exchange)}). A message from "
        f"{refused.sender_name} is kept until {WAY_ON}. Tell your user, then call wait or end your turn."
    )
    for agent in dict.fromkeys([*meant_for, *listening, parts.closer(exchange)]):
        if agent and agent.is_member and agent.pk not in told:
            _tell(agent, text, exchange)


def _tell(agent: Agent, text: str, exchange: Exchange | None) -> None:
    # Mail that would wake one who is out of reach is a need of its own, and the cap is one already.
    if notice := notices.tell(agent, text, wakes=presence.of(agent) in presence.REACHABLE):
        store(notice, exchange=exchange)
