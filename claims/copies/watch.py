"""When the claimed files of the server's machine are looked at. All of it runs on the event loop.

A hook waits only for a *glance*: a look at a bounded number of files. A *sweep*, which looks at all of an agent's
claimed files, follows in the background if the glance left any out.
"""

import asyncio
import logging
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import Any

from claims import leases
from claims.claimed import ClaimedPaths
from claims.copies import keeping, lapses, news, versions
from claims.copies.keeping import Captured, Keeper, Outcome
from claims.copies.news import News
from claims.copies.tree import Stamp, Tree
from claims.guard import trespasses
from claims.guard.trespasses import Blame, Holder
from claims.models import Claim, Copy
from claims.paths import Place
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.home.refused import Refused
from rooms.models import Agent

logger = logging.getLogger(__name__)

# The files that a hook waits to have looked at, which takes about a third of a millisecond.
GLANCE = 100
# The longest that a hook waits for copies to be made. It gives up after 1.6 s, and loses what it had to say.
# The copying goes on without it.
HOOK_PATIENCE_S = 0.8
# The same for one of our tools, which has more time.
TOOL_PATIENCE_S = 10
# Lets a hook finish before the work that it left behind competes with it.
ANSWER_FIRST_S = 0.02


@dataclass(eq=False)
class Holding:
    """All that one agent has claimed, and what is known of those files."""

    agent: Agent
    tree: Tree = field(default_factory=Tree)
    # When each claim was made, and those whose files have yet to be looked at.
    claimed_at: dict[str, datetime] = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)
    # The files that are as a copy has them, the last changed last.
    kept: dict[str, None] = field(default_factory=dict)
    # When all files were last compared, and when some have been since.
    swept_at: float = 0
    glanced_at: dict[str, float] = field(default_factory=dict)
    # The sweep that is waiting or running, whether another is to follow it, and the chats that they are for.
    sweep: asyncio.Task[None] | None = None
    sweep_again: bool = False
    sweeping_for: set[int | None] = field(default_factory=set)
    # The notices in its inbox, if it has no hooks to be shown them by.
    unread: list[int] = field(default_factory=list)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def look(self) -> None:
        """At all of its files."""
        await self.look_at_new_claims()
        started = time.time()
        await self.finish_look(await asyncio.to_thread(self.tree.all_differing), started, None)

    async def keep_edit(self, captured: Captured, at: float) -> None:
        async with self.lock:
            await asyncio.sleep(ANSWER_FIRST_S)
            await self._handle_changes(captured, captured=captured)
            self.glanced_at |= dict.fromkeys(captured, at)

    async def finish_look(self, differing: list[str], started: float, files: Collection[str] | None) -> None:
        if differing:
            async with self.lock:
                await self._handle_changes(differing)
        if files is None:
            self.swept_at = max(self.swept_at, started)
        else:
            self.glanced_at |= dict.fromkeys(self.kept.keys() & files, started)

    async def look_at_new_claims(self) -> None:
        """The first look at new claims, or at all of them after a restart. It also waits for any copying."""
        async with self.lock:
            if not (claimed := set(self.unseen)):
                return
            started, is_all = time.time(), claimed >= self.claimed_at.keys()

            def find(kept_before: list[str]) -> list[str]:
                self.tree.learn_ignored(claimed)
                found = list(self.tree.names(claimed))
                self.tree.size += len(found)
                new = ClaimedPaths(claimed)
                return [*self.tree.differing(found), *filter(new.covers, kept_before)]

            kept_before = await in_database(versions.in_place, self.agent.pk) if is_all else []
            await self._handle_changes(set(await asyncio.to_thread(find, kept_before)), ClaimedPaths(claimed))
            self.unseen -= claimed
            if is_all:
                self.swept_at = started

    async def _handle_changes(
        self, files: Collection[str], new: ClaimedPaths | None = None, captured: Captured | None = None
    ) -> None:
        if not (files := [path for path in files if path not in _being_restored]):
            return
        await versions.make_room()
        agents, copies = await in_database(lambda: (_agents([self.agent.pk]), versions.of(files)))
        if not agents:
            return
        self.agent, recent, latest = agents[0], trespasses.since(self.swept_at), set(self.last_changed(GLANCE))

        def blame_for(place: Place, now: Stamp | None) -> Blame:
            path = place.path
            if captured:
                return trespasses.HOLDERS_EDIT
            is_unseen = bool(new and new.covers(path) and path not in self.tree.stamps)
            if is_unseen and not self._was_watched(path, copies):
                return trespasses.FIRST_SIGHT
            seen_at, changed_at = self.glanced_at.get(path, 0), _changed_at(path, now)
            calls = [call for call in recent if call.ended is None or call.ended > seen_at]
            if changed_at and path in self.kept and path not in latest:  # No glance came before those calls.
                calls = trespasses.running_at(changed_at, calls)
            blame = trespasses.blame(self.agent, place, calls, changed_at)
            # The holder may have worked on while the server was down.
            return replace(blame, holder=Holder.MAYBE) if is_unseen and blame.holder == Holder.NO else blame

        keeper = Keeper(self.agent, self.tree, copies, keeping.MAX_KEPT_FILES - len(self.kept), captured or {})
        outcome = await asyncio.to_thread(keeper.handle, files, blame_for)
        told = News(self.agent)
        if outcome.trespasses:
            told.program = await asyncio.to_thread(news.program_for, self.agent)
        if outcome.new or outcome.changed or outcome.trespasses or outcome.not_kept or self.tree.too_large:
            await in_database(self._record, outcome, copies, told)
        self.unread += told.in_inbox
        self.take_note(outcome.stamps, outcome.in_place)

    def _was_watched(self, path: str, copies: dict[str, list[Copy]]) -> bool:
        """Whether its copy was made under the same claim, by a server that has since been restarted."""
        since = [self.claimed_at.get(str(claim)) for claim in self.tree.claimed.covering(path)]
        own = (copy for copy in copies.get(path, ()) if copy.in_place and copy.holder_id == self.agent.pk)
        return any(at and copy.kept_at >= at for copy in own for at in since)

    def _record(self, outcome: Outcome, copies: dict[str, list[Copy]], told: News) -> None:
        with write():
            versions.record(outcome.new, outcome.changed, copies)
            told.of_limits(outcome.not_kept, self.tree.too_large.copy())
            told.of_trespasses(outcome.trespasses)

    def take_note(self, stamps: dict[str, Stamp | None], in_place: Iterable[str]) -> None:
        for path, now in stamps.items():
            self.kept.pop(path, None)
            self.glanced_at.pop(path, None)
            self.tree.stamps.pop(path, None)
            if now:
                self.tree.stamps[path] = now
        self.kept |= dict.fromkeys(in_place)

    def last_changed(self, count: int) -> list[str]:
        return list(islice(reversed(self.kept), count))

    def sweep_soon(self, chat_id: int | None) -> None:
        self.sweep_again = True
        self.sweeping_for.add(chat_id)
        if not self.sweep or self.sweep.done():
            self.sweep = _start(self._keep_sweeping())

    async def _keep_sweeping(self) -> None:
        while self.sweep_again:
            await asyncio.sleep(ANSWER_FIRST_S)
            self.sweep_again = False
            await self.look()
        self.sweeping_for.clear()


_holdings: dict[int, Holding] = {}
_claims: dict[int, tuple[int, datetime, Place]] = {}
# Agents whose claims were ended for them over uncommitted work, and who have made no call since.
_away: list[Agent] = []
_being_restored: set[str] = set()
_tasks: set[asyncio.Task[None]] = set()
_refreshing = asyncio.Lock()
_for_good = ExitStack()
_claims_changed = _for_good.enter_context(changes.watching(leases.CHANGED))
_claims_changed.set()


async def holdings() -> list[Holding]:
    """The database is asked only after a claim has been taken or freed, and then only for the new rows."""
    async with _refreshing:
        if _claims_changed.is_set():
            _claims_changed.clear()
            try:
                _follow(*await in_database(_read_claims, set(_claims)))
                _away[:] = await in_database(lapses.away)
            except BaseException as error:
                _claims_changed.set()
                if not isinstance(error, Refused):  # While the database is away, the last that was read will do.
                    raise
    return list(_holdings.values())


def may_hold_any() -> bool:
    return bool(_holdings or _away) or _claims_changed.is_set() or _refreshing.locked()


def _read_claims(known: set[int]) -> tuple[set[int], list[Claim], list[Agent]]:
    on_this_disk = Claim.objects.filter(machine="").exclude(checkout="")
    ids = set(on_this_disk.values_list("pk", flat=True))
    new = list(on_this_disk.filter(pk__gte=min(ids - known))) if ids - known else []
    return known - ids, new, _agents({claim.agent_id for claim in new}) if new else []


def _agents(ids: Iterable[int]) -> list[Agent]:
    return list(Agent.objects.select_related("room", "chat").filter(pk__in=ids))


def _follow(ended: set[int], new: list[Claim], agents: list[Agent]) -> None:
    affected = {_claims.pop(pk)[0] for pk in ended}
    for agent in agents:
        _holdings.setdefault(agent.pk, Holding(agent)).agent = agent
    for claim in new:
        if claim.pk not in _claims and claim.agent_id in _holdings:
            _claims[claim.pk] = claim.agent_id, claim.created_at, claim.place
            _holdings[claim.agent_id].unseen.add(claim.path)
            affected.add(claim.agent_id)
    held = defaultdict(list)
    for agent_id, at, place in _claims.values():
        held[agent_id].append((at, place))
    for agent_id in affected:
        if not held[agent_id]:
            del _holdings[agent_id]
            continue
        holding = _holdings[agent_id]
        holding.claimed_at = {place.path: at for at, place in held[agent_id]}
        holding.tree.hold(place for _, place in held[agent_id])
        holding.kept = {path: None for path in holding.kept if path in holding.tree.stamps}


async def glance(chat_id: int, concerned: list[Holding], named: Collection[str], *, at_all: bool) -> None:
    """For a hook: at the files that its call names, and as many more as are quick to look at.

    `at_all` says that any file may have changed. Otherwise only those with a copy matter.
    """
    # So that one chat's changes are dealt with before another's begin.
    earlier = [each.sweep for each in concerned if each.sweep and each.sweeping_for - {chat_id}]
    await asyncio.wait([_start(_glance(chat_id, concerned, named, at_all, earlier))], timeout=HOOK_PATIENCE_S)


async def _glance(
    chat_id: int, concerned: list[Holding], named: Collection[str], at_all: bool, earlier: list[asyncio.Task[None]]
) -> None:
    if earlier:
        await asyncio.wait(earlier)
    for holding in concerned:
        await holding.look_at_new_claims()
    spare, plans = GLANCE, dict[Holding, list[str] | None]()
    for holding in sorted(concerned, key=lambda each: (each.agent.chat_id != chat_id, each.tree.size)):
        # What a holder's running command has written so far must have a copy before another's command starts.
        is_writing = not at_all and holding.agent.chat_id != chat_id and trespasses.is_running(holding.agent.chat_id)
        if holding.tree.size <= spare or is_writing:
            plans[holding], spare = None, max(0, spare - holding.tree.size)
        else:
            plans[holding] = holding.last_changed(spare)
            spare -= min(spare, len(holding.kept))

    def compare(holding: Holding, latest: list[str] | None) -> list[str]:
        differing = holding.tree.differing([*holding.tree.own(named), *(latest or ())])
        return list({*differing, *(holding.tree.all_differing() if latest is None else ())})

    started = time.time()
    found = await asyncio.to_thread(lambda: [compare(*plan) for plan in plans.items()])
    for (holding, latest), differing in zip(plans.items(), found, strict=True):
        await holding.finish_look(differing, started, latest)
        if latest is not None and (at_all or (holding.agent.chat_id == chat_id and len(latest) < len(holding.kept))):
            holding.sweep_soon(chat_id)


async def keep_own_edit(holding: Holding, files: Collection[str]) -> bool:
    """The holder's hook waits only for the files to be read. False if they need a glance instead."""
    at = time.time()
    if len(files) > GLANCE or holding.unseen or holding.lock.locked():
        return False
    captured = await asyncio.to_thread(
        lambda: len(own := holding.tree.own(files)) == len(files) and keeping.capture(own)
    )
    if not captured or holding.lock.locked():
        return False
    _start(holding.keep_edit(captured, at))
    return True


async def welcome_back(is_caller: Callable[[Agent], bool]) -> None:
    """The one last look at what the caller had left uncommitted when its claims were ended for it."""
    for agent in list(filter(is_caller, _away)):
        if agent in _away:
            _away.remove(agent)
            await asyncio.wait([_start(lapses.look(agent))], timeout=HOOK_PATIENCE_S)


async def look_through(concerned: Iterable[Holding]) -> None:
    """For one of our tools, which can wait for the whole of it."""
    for holding in concerned:
        await asyncio.wait([_start(holding.look())], timeout=TOOL_PATIENCE_S)


async def look_at_new_claims(holding: Holding) -> None:
    if holding.unseen:
        await asyncio.wait([_start(holding.look_at_new_claims())], timeout=TOOL_PATIENCE_S)


@contextmanager
def restoring(files: Collection[str]) -> Iterator[None]:
    """These files are left alone until their rows say what they hold."""
    if not _being_restored.isdisjoint(files):
        raise Refused("that is being restored already. See `meat-proxy restore --list` in a moment.")
    _being_restored.update(files)
    try:
        yield
    finally:
        _being_restored.difference_update(files)


def _changed_at(path: str, now: Stamp | None) -> float | None:
    """A deletion shows in the folder's time, unless something later does."""
    try:
        return max(now.written_ns, now.changed_ns) / 1e9 if now else os.lstat(os.path.dirname(path)).st_mtime  # noqa: PTH120
    except OSError:
        return None


def _start(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """A fault in the net never fails a call. The files still differ, so the next look tries again."""

    async def logging_faults() -> None:
        try:
            await work
        except Refused as refusal:
            logger.warning("Claimed files could not be copied: %s", refusal.reason)
        except Exception:
            logger.exception("Error in copying claimed files")

    _tasks.add(task := asyncio.create_task(logging_faults()))
    task.add_done_callback(_tasks.discard)
    return task
