"""How the alerts stand, and a test of them."""

import asyncio
from typing import Any

from bridge.installing.checks import Check, failed, noted, passed
from meatproxy_site.api.routes import route
from meatproxy_site.server.loops import alerts
from rooms import clock
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.models import AlertOutcome
from rooms.needs.alerts import outbox, services

TRY_IT = "`meat-proxy alerts --test` sends one."


@route("alerts", for_agents=True)
def checks() -> list[dict[str, str]]:
    outcomes = outbox.outcomes()
    found = [_check(service.title, outcomes.get(service.mark)) for service in services.configured()]
    none = noted("alerts", "none are set up", "Set MEATPROXY_ALERTS to hear of a need on your phone.")
    return [check._asdict() for check in found or [none]]


@route("alerts/test")
async def test(marks: list[str]) -> list[dict[str, Any]]:
    """Nothing is sent if the caller has a setting of its own, and `marks` shows that it is another."""
    if marks and marks != [service.mark for service in services.configured()]:
        return []

    async def tried(service: services.Service) -> dict[str, Any]:
        failure = await alerts.send(service, services.a_test())
        await in_database(outbox.settle, service.mark, [], failure)
        return {"service": service.title, "failure": failure or None}

    return await asyncio.gather(*map(tried, services.configured()))


def _check(title: str, last: AlertOutcome | None) -> Check:
    if not last:
        return Check("alerts", "ok", f"{title}: after {config().alert_after} s of a need; none sent yet", TRY_IT)
    if not last.failure:
        return passed("alerts", f"{title}: last sent {clock.age(last.at)} ago")
    fix = f"It is tried again while the need lasts. Check the URL and the service. {TRY_IT}"
    return failed("alerts", f"{title} failed {clock.age(last.at)} ago: {last.failure}", fix)
