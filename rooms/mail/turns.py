"""The turn cap and the hourly limit, which keep agents from talking forever at the human's expense."""

import re
from datetime import timedelta

from django.db.models import Max

from rooms import clock
from rooms.core import changes
from rooms.core.database import store
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.models import Exchange, Room

HOUR = timedelta(hours=1)
# The warning starts this many turns before the cap: time for one more round and the DONE.
WARN_BEFORE = 2
_DONE = re.compile(r"[\s\ufeff*_`#]*DONE_*(?!\w|[-'\u2019./]\w)")


def says_done(text: str) -> bool:
    """DONE counts as the first word, in capitals, with or without Markdown around it."""
    return _DONE.match(text) is not None


def current(room: Room) -> Exchange | None:
    exchange = _unclosed(room)
    return exchange if exchange and exchange.is_open else None


def open_exchanges() -> list[Exchange]:
    """Those of the rooms that are not archived."""
    rooms = Room.objects.filter(archived_at=None)
    unclosed = Exchange.objects.filter(room__in=rooms, closed_at=None).select_related("room")
    return [exchange for exchange in unclosed if exchange.is_open]


def is_capped(exchange: Exchange) -> bool:
    return 0 < config().max_turns <= exchange.turns


def used(exchange: Exchange | None) -> str:
    """The turns used, such as `10/12`."""
    turns, cap = exchange.turns if exchange else 0, config().max_turns
    return f"{turns}/{cap}" if cap else str(turns)


def warning(exchange: Exchange) -> str:
    cap = config().max_turns
    return f"[turn {used(exchange)}: wrap up soon]" if cap and exchange.turns >= cap - WARN_BEFORE else ""


def take_turn(room: Room) -> Exchange:
    """Count one agent message, opening an exchange if none is open. Call it inside the message's transaction."""
    if not (exchange := current(room)):
        finish(room)  # One that has fallen silent is not closed yet.
        return Exchange.objects.create(room=room, turns=1)
    if is_capped(exchange):
        raise Refused(
            f"turn cap reached in {room.label} ({used(exchange)}). Finish with a message that starts with DONE, "
            "or end your turn and ask the human to press Keep going on the board."
        )
    store(exchange, turns=exchange.turns + 1, last_at=clock.now())
    return exchange


def finish(room: Room, ending: Exchange.Ending = Exchange.Ending.DONE) -> Exchange | None:
    """Close the open exchange and return it, if there is one."""
    exchange = _unclosed(room)
    if not exchange:
        return None
    if was_open := exchange.is_open:
        store(exchange, ending=ending, closed_at=clock.now())
    else:
        store(exchange, ending=Exchange.Ending.SILENCE, closed_at=exchange.last_at + clock.SILENCE)
    changes.announce(changes.of_room(room.pk))
    return exchange if was_open else None


def reset(room: Room) -> Exchange:
    """Start a fresh exchange. Only a person's message leads here."""
    finish(room, Exchange.Ending.RESET)
    return Exchange.objects.create(room=room)


def count_toward_hour(room: Room, *, may_exceed: bool = False) -> int:
    """The number for the room's next counted message, or a refusal if the last hour has had its share."""
    number = (room.messages.aggregate(last=Max("counted"))["last"] or 0) + 1
    limit = config().max_per_hour
    if 0 < limit < number and not may_exceed:
        oldest = room.messages.filter(counted=number - limit).values_list("created_at", flat=True).first()
        # A time in the future means that the clock was set back, which must not stretch the hour.
        if oldest and oldest <= clock.now() < oldest + HOUR:
            raise Refused(
                f"{room.label} has had its {limit} agent messages for this hour. End your turn, or try again in "
                f"{clock.brief(oldest + HOUR - clock.now())}. The human can raise MEATPROXY_MAX_PER_HOUR."
            )
    return number


def _unclosed(room: Room) -> Exchange | None:
    return room.exchanges.filter(closed_at=None).first()
