"""Work that was uncommitted when its claim expired or was freed. Its holder hears of it when it next calls."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.copies import git, keeping, news, store
from claims.models import Copy
from rooms import clock
from rooms.core.database import in_database, write
from rooms.models import Agent
from rooms.repositories import checkouts


def away() -> list[Agent]:
    left = Copy.objects.exclude(left_by=None).values("left_by")
    return list(Agent.objects.select_related("room", "chat").filter(pk__in=left, chat__ended_at=None))


async def look(agent: Agent) -> None:
    lost, intact = await asyncio.to_thread(_compare, agent, await in_database(list, agent.left_copies.all()))
    told = news.News(agent, await asyncio.to_thread(news.program_for, agent))
    await in_database(_record, told, lost, intact)


def _compare(agent: Agent, copies: list[Copy]) -> tuple[list[Copy], list[Copy]]:
    """Of those that are still uncommitted, the ones that their file no longer matches, and the rest."""
    by_checkout, lost, intact = defaultdict(list), list[Copy](), list[Copy]()
    for copy in copies:
        checkout = checkouts.locate(Path(copy.path).parent)
        by_checkout[str(checkout.root) if checkout.branch else ""].append(copy)
    for top, found in by_checkout.items():
        committed = keeping.already_committed(top, found)
        # Without hooks, a file that is merely different may be the agent's own later work.
        files = [copy.path for copy in found]
        edited = ClaimedPaths() if agent.is_hooked else git.status(Path(top or "/"), files).uncommitted
        for copy in (copy for copy in found if copy not in committed):
            content = None
            with suppress(store.NotKept):
                content = store.read(copy.path)
            (intact if content and (content.digest == copy.digest or edited.covers(copy.path)) else lost).append(copy)
    return lost, intact


def _record(told: news.News, lost: list[Copy], intact: list[Copy]) -> None:
    with write():
        Copy.objects.filter(pk__in=[copy.pk for copy in lost]).update(lost_at=clock.now(), in_place=False)
        told.holder.left_copies.update(left_by=None)
        claimed_again = ClaimedPaths(told.holder.claims.values_list("path", flat=True))
        told.of_ended_claims(lost, [copy for copy in intact if not claimed_again.covers(copy.path)])
