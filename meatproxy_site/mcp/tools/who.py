"""who: the work list, as lines for a model and as data for `meat-proxy sessions`."""

from collections.abc import Iterator
from typing import Any

from meatproxy_site.mcp.tools import Answer, as_caller
from rooms import clock
from rooms.core.tools import READS, tool
from rooms.home import limits
from rooms.mail import lines
from rooms.members import directory, reach, troubles
from rooms.members.callers import Caller
from rooms.models import Agent, Ask, Report
from rooms.work import asks, fields, naming, reports, work_list
from rooms.work.work_list import Entry, Listing

# Enough to tell what an agent is waiting for. The board shows each ask whole.
ASKS_SHOWN = 4
ASK_LENGTH = 300
# Above any real path, and any one entry still fits in a result.
CHECKOUT_LENGTH = 1_000
# Enough for an MCP tool with its server's name.
TOOL_LENGTH = 80


@tool("team", READS, is_repeatable=True)
async def who(
    room: str = "",
    runtime: str = "",
    status: str = "",
    fresh: bool = False,
    all: bool = False,
    after: int | None = None,
) -> Answer:
    """Each agent's observed state, report and asks, in every room or one. Stale is not offline, nor idle done."""

    def read(caller: Caller) -> Answer:
        known_room = directory.visible(room, caller.cwd, caller.locator) if room.strip() else None
        machine = caller.locator.machine
        found = work_list.listing(known_room, seen_by=machine, client=runtime, status=status, fresh=fresh, unfold=all)
        if room.strip() and not known_room:
            return Answer(reach.nothing_to_see(machine), _page(Listing(), 0, []).data)
        return _page(found, after or 0, naming.own_names(caller))

    return await as_caller(read)


def _page(found: Listing, after: int, own: list[Agent]) -> Answer:
    entries = work_list.following(found.entries, after)
    rows = lines.fitting(
        (_row(entry, is_you=entry.agent in own) for entry in entries[: limits.PAGE]), limits.rows_bytes()
    )
    shown = entries[: len(rows)]
    next_after = shown[-1].agent.pk if len(shown) < len(entries) else None
    foot = [f"{len(entries) - len(shown)} more: call again with after={next_after}."] if next_after else []
    if found.folded:
        foot.append(f"{found.folded} finished and hidden: `all` shows them.")
    sessions = [_entry_data(entry) | {"you": entry.agent in own} for entry in shown]
    data = {"sessions": sessions, "next_after": next_after, "hidden": found.folded}
    return Answer("\n".join([*(rows or ["Nobody to show."]), *foot]), data)


def _row(entry: Entry, *, is_you: bool) -> str:
    """Only an entry's first line starts at the margin."""
    contact = f"{'stale, ' if entry.is_stale else ''}heard {clock.age(entry.contact_at)} ago"
    observed = ", ".join(filter(None, ("you" * is_you, entry.client, entry.presence, entry.agent.branch[:80], contact)))
    row = [f"{entry.agent.address} ({observed}): {entry.status}"]
    if report := entry.report:
        mark = ", needs an update" if entry.needs_update else ""
        row[0] += f" [{clock.age(report.reported_at)} ago{mark}]: {report.task}"
        labels = (f"{name} {value}" for name in ("role", *reports.LABEL_LENGTHS) if (value := getattr(report, name)))
        row += filter(None, ("; ".join(labels), report.detail and f"detail: {report.detail}"))
    if ended := entry.ended:
        row.append(f"ended {clock.age(ended.at)} ago: {ended.why.label}.")
    if checkout := entry.agent.checkout:
        row.append(f"checkout {checkout[-CHECKOUT_LENGTH:]}{entry.agent.machine and f' on {entry.agent.machine}'}")
    row += _health(entry.agent)
    for ask in entry.asks[:ASKS_SHOWN]:
        said = fields.shortened(" ".join([ask.text, *(f"[{option}]" for option in ask.options)]), ASK_LENGTH)
        row.append(f"asks {ask.to} to {ask.kind}, for {clock.age(ask.raised_at)}: {said}")
    return lines.indent("\n".join(row))


def _health(agent: Agent) -> Iterator[str]:
    if (chat := troubles.chat_of(agent)) and chat.trouble_since:
        since = f"{chat.trouble}, for {clock.age(chat.trouble_since)}"
        yield f"trouble ({since}): it {troubles.words_for(chat)}. {chat.trouble_detail}"
    if agent.chat and agent.is_member:
        if not chat and (tool := agent.chat.running_tool):
            yield f"running {fields.shortened(tool[0], TOOL_LENGTH)} for {clock.age(tool[1])}"
        if usage := troubles.usage_of(agent.chat):
            yield usage


def _health_data(agent: Agent) -> dict[str, Any]:
    found = {"trouble": None, "tool": None, "usage": (agent.chat and agent.chat.usage) or None}
    if (chat := troubles.chat_of(agent)) and chat.trouble_since:
        times = {
            "since": chat.trouble_since.isoformat(),
            "resets_at": chat.trouble_until and chat.trouble_until.isoformat(),
        }
        found["trouble"] = {"kind": chat.trouble, "detail": chat.trouble_detail, **times}
    elif agent.chat and (tool := agent.chat.running_tool):
        found["tool"] = {"name": tool[0], "since": tool[1].isoformat()}
    return found


def _entry_data(entry: Entry) -> dict[str, Any]:
    agent = entry.agent
    return {
        "name": agent.name,
        "room": agent.room.label,
        "address": agent.address,
        "runtime": entry.client,
        "session_id": agent.chat.session_id if agent.chat else None,
        "state": entry.presence,
        "ended": entry.ended and {"at": entry.ended.at.isoformat(), "why": entry.ended.why.value},
        **_health_data(agent),
        "machine": agent.machine or None,
        "checkout": agent.checkout,
        "branch": agent.branch,
        "contact_at": entry.contact_at.isoformat(),
        "contact": clock.age(entry.contact_at),
        "stale": entry.is_stale,
        "status": entry.status,
        "needs_update": entry.needs_update,
        "report": entry.report and report_data(entry.report),
        "asks": [ask_data(ask) for ask in entry.asks],
    }


def report_data(report: Report) -> dict[str, Any]:
    said = {
        name: getattr(report, name) or None for name in ("task", "status", "detail", "role", *reports.LABEL_LENGTHS)
    }
    return said | {"reported_at": report.reported_at.isoformat()}


def ask_data(ask: Ask) -> dict[str, Any]:
    said = {"text": ask.text, "detail": ask.detail or None, "to": ask.to, "kind": ask.kind, "options": ask.options}
    return {"id": ask.message_id, **said, "native": ask.dialog_id is not None, "raised_at": asks.stamp(ask)}
