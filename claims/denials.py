"""Whoever was kept from a path is told when it is free."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models.functions import Coalesce

from claims import leases, paths
from claims.claimed import ClaimedPaths
from claims.models import Claim, Denial, above, beneath
from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.home import limits
from rooms.mail import lines, notices
from rooms.models import Agent, Chat

# By then it has long been doing something else.
REMEMBERED = timedelta(minutes=leases.MAX_MINUTES)


def note(who: Agent | Chat, denied: Iterable[str]) -> None:
    owner = {"agent": who} if isinstance(who, Agent) else {"chat": who}
    fresh = list(dict.fromkeys(denied))
    with write():
        Denial.objects.filter(**owner, path__in=fresh).delete()
        Denial.objects.bulk_create(Denial(**owner, path=path) for path in fresh)
        changes.announce(leases.CHANGED)


def tell_what_is_free() -> None:
    """A path that somebody is in line for is not free."""
    if not _free_paths():
        return
    with write():
        Denial.objects.filter(at__lt=clock.now() - REMEMBERED).delete()
        free = _free_paths()
        due: dict[Agent | Chat | None, list[Denial]] = {}
        candidates = Denial.objects.select_related("agent__room", "chat").filter(path__in={path for _, path in free})
        for denial in candidates.order_by("pk"):
            if (denial.machine, denial.path) in free:
                due.setdefault(denial.agent or denial.chat, []).append(denial)
        for who, freed in due.items():
            Denial.objects.filter(pk__in=[denial.pk for denial in freed]).delete()
            if who:
                start = paths.start_of(who) if isinstance(who, Agent) else who.cwd
                listed = lines.listed(paths.shown(denial.path, start) for denial in freed)
                notices.tell(who, f"Free now: {listed}. Read it again before editing.", wakes=isinstance(who, Agent))


def _free_paths() -> set[tuple[str, str]]:
    """The machine and path of each denial that nothing is in the way of any more."""
    free = set(Denial.objects.values_list(Coalesce("agent__machine", "chat__machine"), "path").distinct())
    if not free:
        return free
    taken = [(place.machine, place.folding, place.path) for pending in leases.in_line() for place in pending.wanted]
    denied = [path for _, path in free]
    for start in range(0, len(denied), limits.PAGE):
        some = denied[start : start + limits.PAGE]
        taken += Claim.objects.filter(above(some) | beneath(some)).values_list("machine", "folding", "path")
    for machine, folding in {each[:2] for each in taken}:
        held = ClaimedPaths((each[2] for each in taken if each[:2] == (machine, folding)), folding)
        free = {(where, path) for where, path in free if not (where == machine and held.touches(path))}
    return free
