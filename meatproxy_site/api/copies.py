import asyncio
import os
from typing import Any
from urllib.parse import unquote_to_bytes

from claims import paths
from claims.copies import restoring
from claims.copies.restoring import Asker, Restored
from claims.models import Copy
from meatproxy_site.api.routes import route
from meatproxy_site.mcp import evidence
from rooms import clock
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.members import callers


@route("copies", for_agents=True)
async def list_copies(machine: str, named: list[str], caller: dict[str, Any]) -> dict[str, Any]:
    asker = await _asker(machine, "", caller)
    return {"copies": [_copy_data(copy, asker.cwd) for copy in await restoring.listed(_decoded(named), asker.cwd)]}


@route("restore", for_agents=True)
async def restore(
    machine: str, named: list[str], numbers: list[int], me: str, caller: dict[str, Any]
) -> dict[str, Any]:
    asker = await _asker(machine, me, caller)
    # A client that hangs up must not leave it half done.
    results = await asyncio.shield(restoring.restore(_decoded(named), numbers, asker))
    return {"files": [_result_data(result, asker.cwd) for result in results]}


async def _asker(machine: str, me: str, facts: dict[str, Any]) -> Asker:
    if machine:
        raise Refused(f"copies are kept only on the server's own machine, and you are on {machine}. Use git here.")
    caller = await in_database(callers.identify, evidence.stated(facts, machine))
    return Asker(caller.chat, me.strip(), caller.cwd)


def _decoded(named: list[str]) -> list[str]:
    """Paths come percent-encoded, because a file's name need not be text."""
    return [os.fsdecode(unquote_to_bytes(path)) for path in named]


def _copy_data(copy: Copy, cwd: str) -> dict[str, Any]:
    return {
        "copy": copy.pk,
        "path": copy.path,
        "shown": paths.shown(copy.path, cwd),
        "size": copy.size,
        "kept_at": copy.kept_at.isoformat(),
        "age": clock.age(copy.kept_at),
        "holder": copy.holder_name or None,
        "source": copy.source,
        "lost": copy.lost_at is not None,
    }


def _result_data(result: Restored, cwd: str) -> dict[str, Any]:
    return {
        "path": result.path,
        "shown": paths.shown(result.path, cwd),
        "restored": result.copy and _copy_data(result.copy, cwd),
        "replaced": result.replaced.pk if result.copy and result.replaced else None,
        "problem": result.problem or None,
    }
