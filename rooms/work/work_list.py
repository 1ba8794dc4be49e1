"""The work list: each member's own report, beside what the server has observed of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, Q

from rooms import clock
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import pauses, presence, reach
from rooms.models import Agent, Ask, Chat, Delivery, Pause, Report, Room
from rooms.work import asks, fields, reports, tidying
from rooms.work.tidying import FOLD_ENDED_AFTER

# Longer than most single tool calls, between which a working chat's hooks fire.
STALE_AFTER = timedelta(minutes=5)
# What was finished this morning is still of interest after lunch.
FOLD_AFTER = timedelta(hours=6)
UNREPORTED = "unreported"
STATUSES = (*Report.Status.values, UNREPORTED)
# The client of an agent that is bound to no chat.
UNBOUND = "other"


class Ended(NamedTuple):
    at: datetime
    why: Chat.Ending


@dataclass
class Entry:
    agent: Agent
    report: Report | None
    asks: list[Ask]
    ended: Ended | None = None
    in_force: Sequence[Pause] = ()

    @property
    def client(self) -> str:
        return self.agent.chat.client if self.agent.chat else UNBOUND

    @property
    def status(self) -> str:
        return self.report.status if self.report else UNREPORTED

    @property
    def presence(self) -> str:
        """A paused chat may be in the middle of a turn, but it is not busy with anything."""
        if self.ended:
            return "ended"
        return "paused" if pauses.stopping(self.agent, self.in_force) else presence.of(self.agent).value

    @property
    def contact_at(self) -> datetime:
        """Its last tool call or hook. A parked wait is contact for as long as it lasts."""
        if self.agent.is_listening:
            return clock.now()
        hooked_at = self.agent.chat.hooked_at if self.agent.chat and self.agent.is_member else None
        return max(filter(None, (self.agent.seen_at, hooked_at)))

    @property
    def is_stale(self) -> bool:
        return not self.ended and self.contact_at < clock.now() - STALE_AFTER

    @property
    def needs_update(self) -> bool:
        return not self.ended and reports.needs_update(self.agent)

    @property
    def is_finished(self) -> bool:
        if self.ended:
            after = FOLD_AFTER if self.status == Report.Status.DONE else FOLD_ENDED_AFTER
            return not self.asks and self.ended.at < clock.now() - after
        quiet = self.status == Report.Status.DONE and self.contact_at < clock.now() - FOLD_AFTER
        return quiet and not self.asks and not _has_mail_in_flight(self.agent)


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    # Finished entries that match the filters and are not shown, on any page.
    folded: int = 0
    # Those that a filter could ask for.
    clients: set[str] = field(default_factory=set)


def listing(
    room: Room | None = None,
    *,
    seen_by: str = "",
    client: str = "",
    status: str = "",
    fresh: bool = False,
    unfold: bool = False,
) -> Listing:
    """The entries that match, in the order in which their names were first used."""
    status, client = fields.choice(status, "status", STATUSES), client.strip().lower()
    everyone = _entries(Q(room=room) if room else Q(room__in=reach.seen_by(seen_by)), pauses.in_force())
    matching = [
        entry
        for entry in everyone
        if status in ("", entry.status) and client in ("", entry.client.lower())
        if not (fresh and (entry.is_stale or entry.ended))
    ]
    shown = [entry for entry in matching if unfold or not entry.is_finished]
    return Listing(shown, len(matching) - len(shown), {entry.client for entry in everyone})


def entries_of(agents: list[Agent]) -> list[Entry]:
    return _entries(Q(pk__in=[agent.pk for agent in agents]), in_force=())


def ended_in_view() -> Q:
    """Among agents, those whose chat ended with a report that is not folded yet."""
    is_done = Q(report__status=Report.Status.DONE)
    is_recent = Q(left_at__gt=clock.now() - FOLD_AFTER) | Q(~is_done, left_at__gt=clock.now() - FOLD_ENDED_AFTER)
    return is_recent & ~Q(ending="") & Q(report__reported_at__gte=F("joined_at"))


def following(entries: list[Entry], after: int) -> list[Entry]:
    if not 0 <= after <= limits.MAX_ID:
        raise Refused("after must be the number that the last page ended with. Leave it out for the first page.")
    return [entry for entry in entries if entry.agent.pk > after]


def _entries(which: Q, in_force: Sequence[Pause]) -> list[Entry]:
    """The members, and those whose chat ended with something to show: a report, an ask, or its death."""
    open_asks = defaultdict(list)
    for ask in asks.waiting():
        open_asks[ask.agent_id].append(ask)
    has_ended = ~Q(ending="") & (Q(left_at__gt=clock.now() - tidying.KEEP_FINISHED) | Q(pk__in=list(open_asks)))
    listed = Agent.objects.filter(which, Q(left_at=None) | has_ended, seen_at__isnull=False)
    found = list(listed.select_related("room", "chat", "report").order_by("pk"))
    entries = (Entry(each, reports.current(each), open_asks[each.pk], _ended(each), in_force) for each in found)
    return [
        each for each in entries if each.report or each.asks or not each.ended or each.ended.why == Chat.Ending.DIED
    ]


def _ended(agent: Agent) -> Ended | None:
    if agent.left_at:
        return Ended(agent.left_at, Chat.Ending(agent.ending))
    # The server has yet to record it, which it does within seconds.
    return Ended(clock.now(), Chat.Ending.DIED) if presence.is_gone(agent) else None


def _has_mail_in_flight(agent: Agent) -> bool:
    """Unread mail to it, or from it to a present member. What is only there to catch up on does not count."""
    unread = Delivery.objects.filter(state__in=Delivery.UNREAD, old=False, agent__left_at=None)
    its_own = unread.filter(Q(agent=agent) | Q(message__sender=agent))
    return its_own.exclude(message__expires_at__lte=clock.now()).exists()
