"""The check before a tool call. Whatever breaks or hangs on the way, a call that may reach a claim is denied."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from claims import paths
from claims.claimed import ClaimedPaths
from claims.guard import authorship, decisions
from claims.guard.calls import ToolCall
from claims.guard.decisions import Decision, known
from claims.guard.inspection import Findings
from rooms.core.database import in_reader
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.models import Chat

logger = logging.getLogger(__name__)

# Reading a call takes milliseconds, and gives up by itself after about a second. Past this, something hangs.
INSPECTING_S = 3

# Runs `inspection.inspect` on the chat's machine. None means that the answer is still to come.
Inspect = Callable[[ToolCall, Iterable[Path]], Findings | None]


async def check(chat: Chat, call: ToolCall | None, excess: str, inspect: Inspect) -> Decision:
    """`excess` says which limit the call is past, if it is too large to read."""
    try:
        await in_reader(known.refresh)
    except Exception:
        logger.exception("The claims could not be read, so the guard goes by those that it last saw")
    claimed = known.against(chat)
    if excess and claimed:
        return Decision(
            f"Meat Proxy: {excess}, so this call cannot be checked against other agents' claims. "
            "Make it smaller, or split it into several."
        )
    # A claim on another machine cannot be harmed from here, but is worth a warning. An edit renews the chat's own.
    is_worth_a_look = bool(claimed) or (known.has_others(chat) and not chat.machine)
    if call and not excess and (is_worth_a_look or call.runs_git or (call.edited and known.latest.claims)):
        return await _judge(call, claimed, inspect)
    return Decision()


async def _judge(call: ToolCall, claimed: ClaimedPaths, inspect: Inspect) -> Decision:
    decision, findings = Decision(), None
    try:
        async with asyncio.timeout(INSPECTING_S):
            findings = await asyncio.to_thread(inspect, call, claimed)
        if findings and findings.places:
            decision = await in_reader(decisions.judge, call, findings)
        if findings and findings.undone and not decision.denial:
            decision.denial = await in_reader(authorship.refusal, call, findings.undone)
    except Exception as error:
        logger.exception("The guard could not decide")
        if at_risk := list(islice(_at_risk(call, claimed, findings), limits.PAGE)):
            listed = lines.listed(paths.shown(path, call.cwd) for path in at_risk)
            decision.denial = (
                f"Meat Proxy: another agent has claimed {listed}, and this call could not be cleared: {_why(error)}"
            )
    decision.findings = findings
    return decision


def _at_risk(call: ToolCall, claimed: ClaimedPaths, findings: Findings | None) -> Iterable[Path]:
    """The claims that a call may reach, as far as the guard got with it. An unread command may reach any."""
    if call.command and not findings:
        return claimed
    written = (os.path.normpath(Path(call.cwd, path)) for path in call.edited)
    reached = (place.path for place in findings.places) if findings else written
    return dict.fromkeys(claim for path in reached for claim in claimed.covering(path))


def _why(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"checking it took over {INSPECTING_S} s. Try again, or split it into several."
    return error.reason if isinstance(error, Refused) else "the guard hit an error. See server.log in its home."
