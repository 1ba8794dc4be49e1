"""The Work list page, and each agent's report in the side panel."""

from collections import defaultdict
from typing import Any

from meatproxy_site.board.extensions import Context, agent_slot, page
from meatproxy_site.board.view import View
from rooms.members import names
from rooms.models import Agent
from rooms.work import work_list
from rooms.work.work_list import Entry

GROUPINGS = ("lane", "ticket", "room")
# The page is drawn again at every change. The filters reach the rest.
SHOWN = 200


@page("work-list", "Work list", "board/work_list.html", order=10)
def work(view: View) -> Context:
    chosen: dict[str, Any] = {
        "status": status if (status := view.params.get("status")) in work_list.STATUSES else "",
        "client": view.params.get("runtime", ""),
        "fresh": "fresh" in view.params,
        "unfold": "all" in view.params,
    }
    found = work_list.listing(**chosen)
    grouping = by if (by := view.params.get("by")) in GROUPINGS else GROUPINGS[0]
    latest = sorted(found.entries, key=lambda entry: entry.contact_at, reverse=True)[:SHOWN]
    groups = _grouped(sorted(latest, key=lambda entry: entry.agent.pk), grouping)
    return chosen | {
        "groups": [(title, [(entry, view.presence_of(entry.agent)) for entry in entries]) for title, entries in groups],
        "grouping": grouping,
        "groupings": GROUPINGS,
        "statuses": work_list.STATUSES,
        "clients": sorted({chosen["client"], *found.clients} - {""}),
        "folded": found.folded,
        "more": len(found.entries) - len(latest),
    }


def _grouped(entries: list[Entry], grouping: str) -> list[tuple[str, list[Entry]]]:
    """By title, whatever its letter case. Those with none come last."""
    titles: dict[str, str] = {}
    groups = defaultdict(list)
    for entry in entries:
        title = entry.agent.room.label if grouping == "room" else getattr(entry.report, grouping, "")
        titles.setdefault(names.key_of(title), title)
        groups[names.key_of(title)].append(entry)
    return [(titles[key], groups[key]) for key in sorted(groups, key=lambda key: (not key, key))]


@agent_slot("detail", "board/report.html", order=10)
def reported(agents: list[Agent]) -> dict[int, Context]:
    return {entry.agent.pk: {"entry": entry} for entry in work_list.entries_of(agents) if entry.report or entry.asks}
