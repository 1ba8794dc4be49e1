"""history."""

from typing import Annotated

from pydantic import Field

from claims import leases, paths
from claims.models import Claim
from meatproxy_site.mcp.tools import Answer, as_caller
from rooms import clock
from rooms.core.tools import READS, tool
from rooms.home import limits
from rooms.mail import lines, turns
from rooms.members import agents, pauses, presence, reach
from rooms.members.callers import Caller
from rooms.models import Agent, Message, Room
from rooms.transcripts import search
from rooms.work import fields, joining, naming

DEFAULT_LIMIT = 30


@tool("talk", READS, is_repeatable=True)
async def history(
    room: Annotated[str | None, Field(description="Optional. A repository's absolute path, or a name")] = None,
    me: Annotated[str, Field(description="Optional in every tool. Your name")] = "",
    limit: int = DEFAULT_LIMIT,
    query: Annotated[str, Field(description="Words to search for")] = "",
    claims: bool = False,
) -> Answer:
    """Who is in the room, turns, claims and the last messages. It joins, unless given only a room."""

    search.check_request(limit, query)

    def read(caller: Caller) -> Answer:
        joins = me.strip() or (caller.chat and (room is None or caller.through_shim))
        you = joining.enter(caller, me, room or "") if joins else None
        known_room = you.room if you else naming.visible_room(caller, room or "")
        if not known_room:
            nothing: dict[str, object] = {"room": None, "agents": [], "claims": [], "messages": []}
            return Answer(reach.nothing_to_see(caller.locator.machine), nothing)
        return _summary(known_room, search.latest(known_room, limit, query, with_events=claims), query, caller, you)

    return await as_caller(read)


def _summary(room: Room, newest_first: list[Message], query: str, caller: Caller, you: Agent | None) -> Answer:
    claims, exchange = leases.with_a_holder(leases.in_rooms([room])), turns.current(room)
    machine, you = caller.locator.machine, you or naming.own_in(room, caller)
    members = agents.in_room(room.pk).annotate(is_paused=pauses.one_covers())
    here = [agent for agent in members if agent.is_active and not presence.is_gone(agent)]
    paused = {agent for agent in here if agent.is_paused}
    head = (
        f"Room {room.label}. Turns: {turns.used(exchange)}.\n"
        f"Here: {lines.listed((_described(agent, is_paused=agent in paused) for agent in here), 20) or 'nobody'}.\n"
        f"Claims: {lines.listed(map(_held, claims), 20) or 'none'}."
    )
    head += f"\n{f'You are {you.name}. ' if you else ''}It is {clock.time_of_day(clock.now())}. Times are in UTC."
    tasks = search.tasks(query, room)
    head += "".join(f"\nTask {task} ({task.status}): {fields.shortened(task.title, 80)}" for task in tasks)
    said = (lines.of(message, read_on=machine, with_time=True) for message in newest_first)
    rows = lines.fitting(said, limits.result_bytes.get() - len(head.encode()) - 100)
    left_out = len(newest_first) - len(rows)
    foot = [f"{left_out} older left out for size: use query to find them."] if left_out else []
    empty = [] if newest_first else ["No message matches." if query else "No messages yet."]
    data = {
        "room": room.label,
        "turns": exchange.turns if exchange else 0,
        "agents": [
            {"name": agent.name, "state": presence.of(agent), "paused": agent in paused, "branch": agent.branch}
            for agent in here
        ],
        "claims": [{"path": c.path, "holder": c.agent.name, "expires_at": c.expires_at.isoformat()} for c in claims],
        "messages": [lines.data(message) for message in reversed(newest_first)],
    }
    if tasks:
        data["tasks"] = [{"id": str(task), "title": task.title, "status": str(task.status)} for task in tasks]
    return Answer("\n".join([head, *foot, *empty, *reversed(rows)]), data)


def _described(agent: Agent, *, is_paused: bool) -> str:
    facts = "paused" if is_paused else presence.of(agent), agent.branch[:40], agent.machine and f"on {agent.machine}"
    return f"{agent.name} ({', '.join(filter(None, facts))})"


def _held(claim: Claim) -> str:
    path = paths.shown(claim.path, claim.checkout if claim.machine else claim.agent.room.folder)
    return f"{path[-100:]} ({claim.agent.name}, {clock.brief(claim.time_left)})"
