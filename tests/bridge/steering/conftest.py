import os

import pytest

from bridge.models import Job
from bridge.steering import jobs
from rooms.core import runners
from rooms.home import limits
from tests.support.secrets_gate.screens import Desk


@pytest.fixture
def desk(site, home, monkeypatch):
    """The person at their window. No `runbridge` is started, so a job that is let through stays `pending`."""
    monkeypatch.setitem(runners._asking, ("runbridge", False), 1)
    monkeypatch.setattr(limits, "DEFAULT_WAIT_S", 0)
    programs = home / ".local/bin"
    programs.mkdir(parents=True)
    for name in ("claude", "codex"):
        (programs / name).symlink_to("/bin/false")
    desk = Desk(home)
    for name, value in desk.env.items():
        monkeypatch.setenv(name, value)
    site.configure()
    yield desk
    desk.close()
    for job in Job.objects.unfinished():  # Or the server would go on checking on them as the run ends.
        jobs.cancel(job.pk)


@pytest.fixture
def runner(site, desk):
    """Calls the runners' routes, as this process."""

    def call(route, **payload):
        response = site.api(f"runners/{route}", **{"verb": "runbridge", "pid": os.getpid(), **payload})
        assert response.status_code == 200, response.text
        return response.json()

    def report(event, id, **details):
        return call("report", id=id, event=event, details=details)

    def take(holding=(), **more):
        return call("take", by_hand=False, holding=holding, timeout=0, **more) or {"orders": [], "dropped": []}

    report.take = take
    return report
