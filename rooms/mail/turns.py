"""The turn cap and the hourly limit, which keep agents from talking forever at the human's expense."""

import re
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Max, Q

from rooms import clock
from rooms.core import changes
from rooms.core.database import sole, store
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.mail import parts
from rooms.models import Agent, Delivery, Exchange, Message, Room, Task

HOUR = timedelta(hours=1)
# The warning starts this many turns before the cap: time for one more round and the DONE.
WARN_BEFORE = 2
# Among deliveries, the notices that the cap or the hourly limit is reached. No other notice belongs to an exchange.
OF_THE_CAP = Q(message__kind=Message.Kind.NOTICE, message__exchange__isnull=False)
_DONE = re.compile(r"[\s\ufeff*_`#]*DONE_*(?!\w|[-'\u2019./]\w)")


class HourIsFull(Refused):
    def __init__(self, room: Room, time_left: timedelta) -> None:
        self.news = f"{room.label} has had its {config().max_per_hour} agent messages for this hour"
        self.time_left = clock.brief(time_left)
        super().__init__(
            f"{self.news}, so this one is neither sent nor kept. Tell your user, who can raise MEATPROXY_MAX_PER_HOUR. "
            f"End your turn, or try again in {self.time_left}."
        )


def says_done(text: str) -> bool:
    """DONE counts as the first word, in capitals, with or without Markdown around it."""
    return _DONE.match(text) is not None


def ends_a_part(message: Message) -> bool:
    """An agent's DONE that left the exchange open."""
    is_talk = message.kind in Message.TALK and message.kind != Message.Kind.ACK
    return is_talk and not message.is_done and says_done(message.text)


def current(room: Room, task: Task | None = None) -> Exchange | None:
    exchange = _unclosed(room, task)
    return exchange if exchange and exchange.is_open else None


def open_exchanges() -> list[Exchange]:
    """Those of the rooms that are not archived, and of their tasks."""
    rooms = Room.objects.filter(archived_at=None)
    unclosed = Exchange.objects.filter(room__in=rooms, closed_at=None).select_related("room", "task")
    return [exchange for exchange in unclosed if exchange.is_open]


def is_capped(exchange: Exchange) -> bool:
    return 0 < config().max_turns <= exchange.turns


def waits_for_human(exchange: Exchange) -> bool:
    """Also after `max_turns` has been raised, since the agents that it stopped do not know."""
    return exchange.capped_at is not None or is_capped(exchange)


def used(exchange: Exchange | None) -> str:
    """The turns used, such as `10/12`."""
    turns, cap = exchange.turns if exchange else 0, config().max_turns
    return f"{turns}/{cap}" if cap else str(turns)


def scope(exchange: Exchange) -> str:
    """Whose cap it is, such as `in ember` or `for T3`."""
    return f"for {exchange.task}" if exchange.task else f"in {exchange.room.label}"


def warning(exchange: Exchange) -> str:
    cap = config().max_turns
    of_task = f" of {exchange.task}" if exchange.task_id else ""
    return f"[turn {used(exchange)}{of_task}: wrap up soon]" if cap and exchange.turns >= cap - WARN_BEFORE else ""


def why_silent(room: Room) -> list[str]:
    """For an agent whose wait has brought nothing."""
    if not ((exchange := current(room)) and is_capped(exchange)):
        return []
    return [f"The turn cap is reached ({used(exchange)}): until the human lets you go on, agents can only say DONE."]


def exchange_for(room: Room, sender: Agent, recipients: Sequence[Agent]) -> tuple[Exchange, bool]:
    """The open exchange, or else a new one, and whether it is new. Call it inside the message's transaction."""
    last = _unclosed(room)
    if last and last.is_open:
        return last, False
    return _follow(room, last if last and parts.is_taken_up(last, sender, recipients) else None), True


def exchange_about(task: Task) -> tuple[Exchange, bool]:
    """The same for a task, which has a cap of its own."""
    if exchange := current(task.room, task):
        return exchange, False
    return reset_task(task), True


def take_turn(exchange: Exchange, sender: Agent, recipients: Sequence[Agent], *, by_name: bool) -> None:
    """Count one agent message. It puts back to work those whose part had ended."""
    # When the human has set several to work, the first to speak does not lead the rest, unless it briefs one of them.
    opens = not exchange.opener_id and (len(exchange.earlier_parties) < parts.PAIR or (by_name and bool(recipients)))
    at_work = {sender.pk, *(agent.pk for agent in recipients)}
    _withdraw_notices(exchange)
    exchange.turns += 1
    store(
        exchange,
        turns=exchange.turns,
        last_at=clock.now(),
        capped_at=clock.now() if is_capped(exchange) else None,
        opener_id=sender.pk if opens else exchange.opener_id,
        parts_ended=[pk for pk in exchange.parts_ended if pk not in at_work],
    )


def end_part(room: Room, sender: Agent, recipients: Sequence[Agent]) -> tuple[Exchange, bool] | None:
    """For a DONE that leaves the exchange open: that exchange, and whether the part had yet to end. It is no turn."""
    last = _unclosed(room)
    if not last or parts.may_close(last, sender, recipients):
        return None
    if not (last.is_open or parts.is_taken_up(last, sender, recipients)):
        return None
    exchange = last if last.is_open else _follow(room, last)
    if is_news := sender.pk not in exchange.parts_ended:
        store(exchange, parts_ended=[*exchange.parts_ended, sender.pk], last_at=clock.now())
    return exchange, is_news


def finish(room: Room, ending: Exchange.Ending = Exchange.Ending.DONE, task: Task | None = None) -> Exchange | None:
    """Close the open exchange and return it, if there is one."""
    exchange = _unclosed(room, task)
    if not exchange:
        return None
    if was_open := exchange.is_open:
        store(exchange, ending=ending, closed_at=clock.now())
    else:
        store(exchange, ending=Exchange.Ending.SILENCE, closed_at=exchange.last_at + clock.SILENCE)
    _withdraw_notices(exchange)
    changes.announce(changes.of_room(room.pk))
    return exchange if was_open else None


def reset(room: Room, addressed: Sequence[Agent] = ()) -> Exchange:
    """Start a fresh exchange. Only a person leads here, and the work that was under way goes on in it."""
    last = _unclosed(room)
    set_to_work = [agent.pk for agent in addressed if agent.is_active]
    goes_on = last and parts.is_under_way(last, set_to_work)
    return _follow(room, last if goes_on else None, earlier_parties=set_to_work)


def reset_task(task: Task) -> Exchange:
    finish(task.room, Exchange.Ending.RESET, task)
    return Exchange.objects.create(room=task.room, task=task)


def count_toward_hour(room: Room, *, may_exceed: bool = False) -> int:
    """The number for the room's next counted message, or a refusal if the last hour has had its share."""
    number = (room.messages.aggregate(last=Max("counted"))["last"] or 0) + 1
    limit = config().max_per_hour
    if 0 < limit < number and not may_exceed:
        oldest = room.messages.filter(counted=number - limit).values_list("created_at", flat=True).first()
        # A time in the future means that the clock was set back, which must not stretch the hour.
        if oldest and oldest <= clock.now() < oldest + HOUR:
            raise HourIsFull(room, oldest + HOUR - clock.now())
    return number


def _withdraw_notices(exchange: Exchange) -> None:
    """Whoever has yet to read of its cap must not be stopped by one that is over."""
    if exchange.capped_at:
        unread = Delivery.objects.filter(OF_THE_CAP, message__exchange=exchange, state__in=Delivery.UNREAD)
        unread.update(state=Delivery.State.EXPIRED, changed_at=clock.now())


def _follow(room: Room, continued: Exchange | None, **fields: object) -> Exchange:
    """Open the room's next exchange. One that continues another keeps its opener and its parties."""
    finish(room, Exchange.Ending.RESET)
    if continued:
        present = Agent.objects.filter(pk__in=parts.parties(continued), left_at=None)
        earlier = list(present.order_by("pk").values_list("pk", flat=True))
        fields = {"opener_id": continued.opener_id, "earlier_parties": earlier, "parts_ended": continued.parts_ended}
    return Exchange.objects.create(room=room, **fields)


def _unclosed(room: Room, task: Task | None = None) -> Exchange | None:
    return sole(room.exchanges.filter(closed_at=None, task=task))
