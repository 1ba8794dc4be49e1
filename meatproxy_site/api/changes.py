import asyncio
from typing import Any

from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence
from rooms.core.database import in_database
from rooms.members import callers
from rooms.repositories.diffs import texts
from rooms.work import subjects


@route("changes", for_agents=True)
async def changes(machine: str, of: str, room: str, to_apply: bool, caller: dict[str, Any]) -> dict[str, Any]:
    """The whole diff at once, for a shell."""
    stated = evidence.stated(caller, machine)
    name, work = await in_database(lambda: subjects.asked_for(callers.identify(stated), room, of))

    def read() -> dict[str, Any]:
        diff = work.diff(to_apply=to_apply)
        return {
            "summary": f"{name}: {texts.summary(diff)}.",
            "uncommitted": work.how_to_commit(f"Work of {name}"),
            "rows": [texts.row(file) for file in diff.files],
            "data": {"of": name, **texts.data(diff), "diff": texts.unified(diff)},
        }

    return await asyncio.to_thread(read)
