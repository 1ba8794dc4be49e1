"""Which needs a service is yet to hear of, what it is told, and how that went."""

from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

from rooms import clock
from rooms.core.database import store, write
from rooms.home.config import config
from rooms.models import AlertOutcome, NeedRecord
from rooms.needs import records, registry
from rooms.needs.alerts import services
from rooms.needs.alerts.services import Alert
from rooms.needs.registry import Need
from rooms.work import tidying

# Needs that arise this close to each other are a burst. Its alert waits until the last of them is due,
BURST_GAP = timedelta(seconds=5)
# but for none that arose later than this after the first.
BURST_LENGTH = timedelta(seconds=15)
# However short `alert_after` is, a burst gets this long to show itself.
LEAST_WAIT = timedelta(seconds=2)
# More lines than a phone's notification shows.
MOST_LINES = 10


class Batch(NamedTuple):
    needs: list[Need]
    send_at: datetime


class Arrivals:
    """When each need came onto the list, which may be long after its `since`: old mail can be newly unheard."""

    def __init__(self) -> None:
        self._by_key: dict[str, datetime] = {}
        self._looked_at: datetime | None = None

    def current(self) -> list[Need]:
        """The needs, each dated from its arrival, the earliest first."""
        now, needs = clock.now(), registry.current()
        late = {need.key: now for need in needs if self._looked_at and need.since < self._looked_at}
        arrived = late | self._by_key
        self._by_key, self._looked_at = {need.key: arrived.get(need.key, need.since) for need in needs}, now
        return sorted((need._replace(since=self._by_key[need.key]) for need in needs), key=lambda need: need.since)


def next_batches(marks: list[str], arrivals: Arrivals) -> dict[str, Batch]:
    """By the mark of each service that has something coming."""
    needs = arrivals.current()
    sent = dict(NeedRecord.objects.filter(key__in=[need.key for need in needs]).values_list("key", "alerted"))
    unsent = {mark: [need for need in needs if mark not in sent.get(need.key, ())] for mark in marks}
    return {mark: _batch(waiting) for mark, waiting in unsent.items() if waiting}


def _batch(unsent: list[Need]) -> Batch:
    first = last = unsent[0].since
    for need in unsent:
        if need.since - last <= BURST_GAP and need.since - first <= BURST_LENGTH:
            last = need.since
    lasting = timedelta(seconds=config().alert_after)
    send_at = last + max(lasting, LEAST_WAIT)
    return Batch([need for need in unsent if need.since + lasting <= max(send_at, clock.now())], send_at)


def take(mark: str, needs: list[Need]) -> list[Need]:
    """A server that dies while it sends cannot know whether they arrived, so the likelier outcome is recorded now.

    That is "sent", unless the service failed last time.
    """
    with write():
        known = records.of([need.key for need in needs])
        taken = [need for need in needs if mark not in known[need.key].alerted]
        if not AlertOutcome.objects.filter(mark=mark).exclude(failure="").exists():
            _record(mark, taken, is_sent=True)
    return taken


def settle(mark: str, needs: list[Need], failure: str) -> None:
    """After a failure they are put back, to be sent again if they last."""
    with write():
        AlertOutcome.objects.update_or_create(mark=mark, defaults={"at": clock.now(), "failure": failure})
        _record(mark, needs, is_sent=not failure)


def _record(mark: str, needs: list[Need], *, is_sent: bool) -> None:
    for record in NeedRecord.objects.filter(key__in=[need.key for need in needs]):
        store(record, alerted=[each for each in record.alerted if each != mark] + [mark] * is_sent)


def outcomes() -> dict[str, AlertOutcome]:
    return AlertOutcome.objects.in_bulk(field_name="mark")


def forget_old_outcomes() -> None:
    AlertOutcome.objects.filter(at__lt=clock.now() - tidying.KEEP_FINISHED).delete()


def alert_of(needs: list[Need]) -> Alert:
    """Only names, kinds and fixed phrases. Whatever an agent wrote stays on this machine."""
    lines = [line + f" ({count} times)" * (count > 1) for line, count in Counter(map(_line, needs)).items()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more"]
    title = f"{len(needs)} things need you" if len(needs) > 1 else f"{_who(needs[0])} {needs[0].alert}"
    return Alert(f"Meat Proxy: {title}", "\n".join([*lines, services.link()]))


def _line(need: Need) -> str:
    return f"{_who(need)} {need.alert} [{need.kind}]"


def _who(need: Need) -> str:
    room = need.whose_room
    if need.agent:
        return f"{need.agent.name} in {need.agent.room.label}"
    if need.chat:
        return f"A {need.chat.client} chat" + (f" in {room.label}" if room else "")
    return f"Room {room.label}" if room else "An agent"
