"""Where runners take jobs and report. These need the human's credential, and no report has a place for a secret."""

from functools import cache
from typing import Any

from mcp.server.fastmcp.utilities.func_metadata import func_metadata
from pydantic import BaseModel

from bridge.models import Job
from bridge.steering.dispatch import Steering
from meatproxy_site.api.routes import route
from meatproxy_site.server import arguments
from rooms.core import changes, jobs, runners
from rooms.home import limits, processes
from rooms.home.refused import Refused
from secrets_gate.dispatch import Windows

KINDS: tuple[jobs.Kind[Any], ...] = (Windows(), Steering(Job.Runner.BRIDGE), Steering(Job.Runner.DESKTOP))


@route("runners/take")
async def take(verb: str, pid: int, by_hand: bool, holding: list[int], timeout: float) -> dict[str, Any] | None:
    kind = _kind(verb)
    if (started := processes.started_at(pid)) is None:
        raise Refused(f"the server sees no process {pid}, so it could not tell if it died. Run it beside the server.")

    def look() -> dict[str, Any] | None:
        return jobs.take(kind, pid, started, holding, new=by_hand or not runners.is_run_by_hand(verb))

    with runners.asking(verb, by_hand):
        return await changes.until(look, kind.topic, timeout=limits.checked_timeout(timeout))


@route("runners/watch")
async def watch(verb: str, pid: int, id: int, timeout: float) -> bool:
    """For a process that a runner has given one job to. True once the job is over."""
    kind = _kind(verb)

    def is_over() -> bool | None:
        return None if kind.held().filter(pk=id, runner_pid=pid).exists() else True

    return bool(await changes.until(is_over, kind.topic, timeout=limits.checked_timeout(timeout)))


@route("runners/report")
def report(verb: str, pid: int, id: int, event: str, details: dict[str, Any]) -> Any:
    return jobs.report(_kind(verb), pid, id, event, arguments.checked(_parameters(verb, event), details, event))


def _kind(verb: str) -> jobs.Kind[Any]:
    for kind in KINDS:
        if kind.verb == verb:
            return kind
    raise Refused(f"there is no runner {verb[:40]!r}. Use one of: {', '.join(kind.verb for kind in KINDS)}.")


@cache
def _parameters(verb: str, event: str) -> type[BaseModel]:
    if event not in (reports := _kind(verb).reports):
        raise Refused(f"{verb} has no report {event[:40]!r}. Use one of: {', '.join(reports)}.")
    return func_metadata(reports[event], ["job"], structured_output=False).arg_model
