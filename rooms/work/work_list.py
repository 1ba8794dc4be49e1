"""The work list: each member's own report, beside what the server has observed of it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Q

from rooms import clock
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import presence, reach
from rooms.members.presence import Presence
from rooms.models import Agent, Ask, Delivery, Report, Room
from rooms.work import asks, fields, reports

# Longer than most single tool calls, between which a working chat's hooks fire.
STALE_AFTER = timedelta(minutes=5)
# What was finished this morning is still of interest after lunch.
FOLD_AFTER = timedelta(hours=6)
UNREPORTED = "unreported"
STATUSES = (*Report.Status.values, UNREPORTED)
# The client of an agent that is bound to no chat.
UNBOUND = "other"


@dataclass
class Entry:
    agent: Agent
    report: Report | None
    asks: list[Ask]

    @property
    def client(self) -> str:
        return self.agent.chat.client if self.agent.chat else UNBOUND

    @property
    def status(self) -> str:
        return self.report.status if self.report else UNREPORTED

    @property
    def presence(self) -> Presence:
        return presence.of(self.agent)

    @property
    def contact_at(self) -> datetime:
        """Its last tool call or hook. A parked wait is contact for as long as it lasts."""
        if self.agent.is_listening:
            return clock.now()
        hooked_at = self.agent.chat.hooked_at if self.agent.chat else None
        return max(filter(None, (self.agent.seen_at, hooked_at)))

    @property
    def is_stale(self) -> bool:
        return self.contact_at < clock.now() - STALE_AFTER

    @property
    def needs_update(self) -> bool:
        return reports.needs_update(self.agent)

    @property
    def is_finished(self) -> bool:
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
    """The members that match, in the order in which their names were first used."""
    status, client = fields.choice(status, "status", STATUSES), client.strip().lower()
    everyone = _entries(Q(room=room) if room else Q(room__in=reach.seen_by(seen_by)))
    matching = [
        entry
        for entry in everyone
        if status in ("", entry.status) and client in ("", entry.client.lower()) and not (fresh and entry.is_stale)
    ]
    shown = [entry for entry in matching if unfold or not entry.is_finished]
    return Listing(shown, len(matching) - len(shown), {entry.client for entry in everyone})


def entries_of(agents: list[Agent]) -> list[Entry]:
    return _entries(Q(pk__in=[agent.pk for agent in agents]))


def following(entries: list[Entry], after: int) -> list[Entry]:
    if not 0 <= after <= limits.MAX_ID:
        raise Refused("after must be the number that the last page ended with. Leave it out for the first page.")
    return [entry for entry in entries if entry.agent.pk > after]


def _entries(which: Q) -> list[Entry]:
    members = Agent.objects.select_related("room", "chat", "report").filter(which, seen_at__isnull=False, left_at=None)
    open_asks = defaultdict(list)
    for ask in asks.waiting():
        open_asks[ask.agent_id].append(ask)
    present = (agent for agent in members.order_by("pk") if not presence.is_gone(agent))
    return [Entry(agent, reports.current(agent), open_asks[agent.pk]) for agent in present]


def _has_mail_in_flight(agent: Agent) -> bool:
    """Unread mail to it, or from it to a present member. What is only there to catch up on does not count."""
    unread = Delivery.objects.filter(state__in=Delivery.UNREAD, old=False, agent__left_at=None)
    its_own = unread.filter(Q(agent=agent) | Q(message__sender=agent))
    return its_own.exclude(message__expires_at__lte=clock.now()).exists()
