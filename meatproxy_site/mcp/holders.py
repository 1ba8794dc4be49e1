"""Copying a caller's claimed files before and after a tool call. One without hooks is seen at no other time."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from claims.copies import news, watch
from claims.copies.watch import Holding
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.members import callers, directory, names
from rooms.members.callers import Evidence
from rooms.models import Agent


async def look_before(arguments: Mapping[str, Any]) -> None:
    await watch.look_through(each for each in await _named(arguments) if not each.agent.is_hooked)
    await watch.welcome_back(lambda agent: not agent.is_hooked and _is_named(agent, arguments))


async def look_after(arguments: Mapping[str, Any], evidence: Evidence) -> list[str]:
    """What is uncommitted when it is claimed is copied before the claim is answered. Returns the caller's news."""
    told = []
    for holding in await _named(arguments):
        await watch.look_at_new_claims(holding)
        if holding.unread and arguments.get("room"):
            with suppress(Refused):  # The tool has done its work, and the news is still in the inbox.
                told += await in_database(_take_unread, holding, arguments["room"], evidence)
    return told


async def _named(arguments: Mapping[str, Any]) -> list[Holding]:
    if not (arguments.get("me") and watch.may_hold_any()):
        return []
    return [each for each in await watch.holdings() if _is_named(each.agent, arguments)]


def _is_named(agent: Agent, arguments: Mapping[str, Any]) -> bool:
    return agent.key == names.key_of((arguments.get("me") or "").strip())


def _take_unread(holding: Holding, room: str, evidence: Evidence) -> list[str]:
    caller = callers.identify(evidence)
    if directory.find(directory.address_of(room, caller.cwd, caller.locator)) != holding.agent.room:
        return []
    notices, holding.unread = holding.unread, []
    return news.take_unread(holding.agent, notices)
