"""Claims around a tool call: what it changed, what is to be kept, and who is to hear of it.

Each public function runs on the database's thread, and returns the part that must read the disk, if there is one.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from claims import leases
from claims.claimed import ClaimedPaths
from claims.copies import watch
from claims.copies.news import News
from claims.copies.watch import Holding
from claims.guard import collisions, decisions, trespasses
from claims.guard.calls import ToolCall
from claims.guard.checks import Inspect
from claims.guard.inspection import Findings
from claims.guard.trespasses import Blame, Holder, Trespass, Watched
from claims.paths import Place
from rooms.core.database import in_database
from rooms.models import Chat

Look = Callable[[], Awaitable[None]]


def before(chat: Chat, call: ToolCall | None, findings: Findings | None, *, is_denied: bool) -> Look | None:
    """Before a call, or with none, at a prompt."""
    if chat.machine:
        return None
    watched = None
    if call:
        watched = _watched(call)
        watched.denied = is_denied
        if findings:
            watched.named = ClaimedPaths(place.path for place in findings.places)
            watched.is_open_ended &= not findings.only_reads
    if watch.may_hold_any() and not is_denied:
        return partial(_look_before, chat, call, watched)
    if watched:
        trespasses.begin(watched)
    return None


async def _look_before(chat: Chat, call: ToolCall | None, watched: Watched | None) -> None:
    """What has changed up to now is not this call's doing. If the chat's own work is gone, it hears now."""
    holdings = await watch.holdings()
    await watch.welcome_back(lambda agent: agent.chat_id == chat.pk)
    own = _own(chat, holdings)
    if watched and call and own and (call.command or not watched.named):
        await asyncio.to_thread(_read_as_holders, watched, call, own)
    if concerned := holdings if watched and watched.is_open_ended else own:
        await watch.glance(chat.pk, concerned, _edited(watched), at_all=False)
    if watched:
        trespasses.begin(watched)


def _read_as_holders(watched: Watched, call: ToolCall, own: list[Holding]) -> None:
    """The guard has read the call only for what it does to others' claims."""
    claimed = own[0].tree.claimed if len(own) == 1 else ClaimedPaths(p for each in own for p in each.tree.claimed)
    effects = call.effects(claimed)
    watched.note(effects)
    watched.is_open_ended = not call.edited and (not effects.only_reads or bool(watched.named))


def after(call: ToolCall, inspect: Inspect, to_tell: list[str], *, has_failed: bool) -> Look | None:
    """What the chat should hear is added to `to_tell`."""
    watched = _watched(call) if call.chat.machine else trespasses.finish(_watched(call))
    if call.edited:
        watched.denied = has_failed
        return None if has_failed else partial(_check_edit, call, inspect, watched, to_tell)
    if watched.is_open_ended and not call.chat.machine and watch.may_hold_any():
        return partial(_check_command, call.chat, watched, to_tell)
    return None


async def _check_command(chat: Chat, watched: Watched, to_tell: list[str]) -> None:
    await _look_at_all(chat)
    _pass_on(watched, to_tell)


async def _check_edit(call: ToolCall, inspect: Inspect, watched: Watched, to_tell: list[str]) -> None:
    if not (findings := await asyncio.to_thread(inspect, call, [])):
        return
    watched.named = ClaimedPaths(place.path for place in findings.changed)
    if not call.chat.machine:
        edited = _edited(watched)
        concerned = [each for each in await watch.holdings() if any(map(each.tree.claimed.covers, edited))]
        is_own = len(concerned) == 1 and _own(call.chat, concerned) and len(edited) == len(call.edited)
        if is_own and await watch.keep_own_edit(concerned[0], edited):
            return
        if concerned:
            await watch.glance(call.chat.pk, concerned, edited, at_all=len(call.edited) > len(edited))
    to_tell += await in_database(_report_edit, call, watched, findings.changed)
    _pass_on(watched, to_tell)


def _report_edit(call: ToolCall, watched: Watched, edited: list[Place]) -> list[str]:
    """It needs no look at the disk, so it covers other machines too. What a look has reported is not said again."""
    claims = leases.covering(edited)
    for holder in {claim.agent for claim in decisions.held_by_others(call, claims)}:
        held = [place for place in edited if any(c.agent == holder and c.place.covers(place) for c in claims)]
        News(holder).of_trespasses([Trespass(place, Blame(Holder.NO, [watched])) for place in held])
    unclaimed = [place.path for place in edited if not any(claim.place.covers(place) for claim in claims)]
    return collisions.note(call, unclaimed)


def end_calls(chat: Chat) -> Look | None:
    """At the end of a turn, for the calls whose own end no hook has reported."""
    return partial(_look_at_all, chat) if trespasses.abandon(chat) and watch.may_hold_any() else None


async def _look_at_all(chat: Chat) -> None:
    await watch.glance(chat.pk, await watch.holdings(), [], at_all=True)


def _watched(call: ToolCall) -> Watched:
    return Watched(call.chat, call.id, call.cwd, is_edit=bool(call.edited), is_open_ended=not call.edited)


def _own(chat: Chat, holdings: list[Holding]) -> list[Holding]:
    return [each for each in holdings if each.agent.chat_id == chat.pk]


def _edited(watched: Watched | None) -> list[str]:
    return list(map(str, watched.named)) if watched and watched.is_edit else []


def _pass_on(watched: Watched, to_tell: list[str]) -> None:
    told, watched.to_tell = watched.to_tell, None
    to_tell += told or []
