"""Claims around a tool call: what it changed, what is to be kept, and who is to hear of it."""

import asyncio
from functools import partial

from bridge.clients.contract import Kind, Verdict
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import SlowPart
from bridge.hooks.steps.guard import inspected
from claims import leases
from claims.claimed import ClaimedPaths
from claims.copies import watch
from claims.copies.news import News
from claims.copies.watch import Holding
from claims.guard import collisions, decisions, trespasses
from claims.guard.calls import ToolCall
from claims.guard.trespasses import Blame, Holder, Trespass, Watched
from claims.paths import Place
from rooms.core.database import in_database


def before_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if hook.machine:
        return None
    watched = None
    if call := hook.tool_call:
        watched, findings = _watched(hook, call), hook.findings
        watched.denied = bool(verdict.denial)
        if findings:
            watched.named = ClaimedPaths(place.path for place in findings.places)
            watched.is_open_ended &= not findings.only_reads
    if watch.may_hold_any() and not verdict.denial:
        return partial(_look_before, hook, watched)
    if watched:
        trespasses.begin(watched)
    return None


async def _look_before(hook: Hook, watched: Watched | None) -> None:
    """What has changed up to now is not this call's doing. If the chat's own work is gone, it hears now."""
    holdings = await watch.holdings()
    await watch.welcome_back(lambda agent: agent.chat_id == hook.chat.pk)
    own, call = _own(hook, holdings), hook.tool_call
    if watched and call and own and (call.command or not watched.named):
        await asyncio.to_thread(_read_as_holders, watched, call, own)
    if concerned := holdings if watched and watched.is_open_ended else own:
        await watch.glance(hook.chat.pk, concerned, _edited(watched), at_all=False)
    if watched:
        trespasses.begin(watched)


def _read_as_holders(watched: Watched, call: ToolCall, own: list[Holding]) -> None:
    """The guard has read the call only for what it does to others' claims."""
    claimed = own[0].tree.claimed if len(own) == 1 else ClaimedPaths(p for each in own for p in each.tree.claimed)
    effects = call.effects(claimed)
    watched.note(effects)
    watched.is_open_ended = not call.edited and (not effects.only_reads or bool(watched.named))


def after_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not (call := hook.tool_call):
        return None
    watched = _watched(hook, call) if hook.machine else trespasses.finish(_watched(hook, call))
    if call.edited:
        watched.denied = hook.event.kind is Kind.TOOL_FAILED
        return None if watched.denied else partial(_check_edit, hook, call, watched, verdict)
    if watched.is_open_ended and not hook.machine and watch.may_hold_any():
        return partial(_check_command, hook, watched, verdict)
    return None


async def _check_command(hook: Hook, watched: Watched, verdict: Verdict) -> None:
    await watch.glance(hook.chat.pk, await watch.holdings(), [], at_all=True)
    _pass_on(watched, verdict)


async def _check_edit(hook: Hook, call: ToolCall, watched: Watched, verdict: Verdict) -> None:
    if not (findings := await asyncio.to_thread(inspected, hook, call, [])):
        return
    watched.named = ClaimedPaths(place.path for place in findings.changed)
    if not hook.machine:
        edited = _edited(watched)
        concerned = [each for each in await watch.holdings() if any(map(each.tree.claimed.covers, edited))]
        is_own = len(concerned) == 1 and _own(hook, concerned) and len(edited) == len(call.edited)
        if is_own and await watch.keep_own_edit(concerned[0], edited):
            return
        if concerned:
            await watch.glance(hook.chat.pk, concerned, edited, at_all=len(call.edited) > len(edited))
    verdict.context += await in_database(_report_edit, call, watched, findings.changed)
    _pass_on(watched, verdict)


def _report_edit(call: ToolCall, watched: Watched, edited: list[Place]) -> list[str]:
    """It needs no look at the disk, so it covers other machines too. What a look has reported is not said again."""
    claims = leases.covering(edited)
    for holder in {claim.agent for claim in decisions.held_by_others(call, claims)}:
        held = [place for place in edited if any(c.agent == holder and c.place.covers(place) for c in claims)]
        News(holder).of_trespasses([Trespass(place, Blame(Holder.NO, [watched])) for place in held])
    unclaimed = [place.path for place in edited if not any(claim.place.covers(place) for claim in claims)]
    return collisions.note(call, unclaimed)


def end_calls(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not (trespasses.abandon(hook.chat) and watch.may_hold_any()):
        return None

    async def look() -> None:
        await watch.glance(hook.chat.pk, await watch.holdings(), [], at_all=True)

    return look


def _watched(hook: Hook, call: ToolCall) -> Watched:
    return Watched(hook.chat, call.id, call.cwd, is_edit=bool(call.edited), is_open_ended=not call.edited)


def _own(hook: Hook, holdings: list[Holding]) -> list[Holding]:
    return [each for each in holdings if each.agent.chat_id == hook.chat.pk]


def _edited(watched: Watched | None) -> list[str]:
    return list(map(str, watched.named)) if watched and watched.is_edit else []


def _pass_on(watched: Watched, verdict: Verdict) -> None:
    told, watched.to_tell = watched.to_tell, None
    verdict.context += told or []
