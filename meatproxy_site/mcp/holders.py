"""Copying a caller's claimed files before and after a tool call. One without hooks is seen at no other time."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from claims.copies import news, watch
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.members import names
from rooms.members.callers import Evidence, Visit
from rooms.models import Agent


async def look_before(arguments: Mapping[str, Any], evidence: Evidence) -> None:
    def may_be_calling(agent: Agent) -> bool:
        if agent.is_hooked or "me" not in arguments:
            return False
        if me := arguments["me"].strip():
            return agent.key == names.key_of(me)
        return agent.chat is not None and agent.chat.session_id == evidence.session_id

    if "me" in arguments and watch.may_hold_any():
        await watch.look_through(filter(lambda each: may_be_calling(each.agent), await watch.holdings()))
    await watch.welcome_back(may_be_calling)


async def look_after(visit: Visit) -> list[str]:
    """What is uncommitted when it is claimed is copied before the claim is answered. Returns the caller's news."""
    told = []
    for holding in await watch.holdings() if visit.agents and watch.may_hold_any() else []:
        if holding.agent not in visit.agents:
            continue
        await watch.look_at_new_claims(holding)
        if notices := holding.unread:
            holding.unread = []
            with suppress(Refused):  # The tool has done its work, and the news is still in the inbox.
                told += await in_database(news.take_unread, holding.agent, notices)
    return told
