"""Whoever was kept from a path is told when it is free."""

from collections.abc import Iterable
from datetime import timedelta

from claims import leases, paths
from claims.models import Denial
from rooms import changes, clock, lines
from rooms.database import write
from rooms.mail import messages, notices
from rooms.models import Agent, Chat

# By then it has long been doing something else.
REMEMBERED = timedelta(minutes=leases.MAX_MINUTES)


def note(who: Agent | Chat, denied: Iterable[str]) -> None:
    owner = {"agent": who} if isinstance(who, Agent) else {"chat": who}
    with write():
        for path in denied:
            Denial.objects.update_or_create(**owner, path=path, defaults={"at": clock.now()})
        changes.announce(leases.CHANGED)


def tell_what_is_free() -> None:
    """A path that somebody is in line for is not free."""
    with write():
        Denial.objects.filter(at__lt=clock.now() - REMEMBERED).delete()
        taken = [claim.place for claim in leases.standing()]
        taken += [place for pending in leases.in_line() for place in pending.wanted]
        due: dict[Agent | Chat | None, list[Denial]] = {}
        for denial in Denial.objects.select_related("agent__room", "chat").order_by("pk"):
            if not any(place.machine == denial.machine and paths.overlap(denial.path, place.path) for place in taken):
                due.setdefault(denial.agent or denial.chat, []).append(denial)
        for who, freed in due.items():
            Denial.objects.filter(pk__in=[denial.pk for denial in freed]).delete()
            if isinstance(who, Agent):
                messages.notify(who.room, _now_free(freed, paths.start_of(who)), [who], wakes=True)
            elif who:
                notices.tell(who, f"Meat Proxy: {_now_free(freed, who.cwd)}")


def _now_free(freed: list[Denial], start: str) -> str:
    return (
        f"Free now: {lines.listed(paths.shown(denial.path, start) for denial in freed)}. Read it again before editing."
    )
