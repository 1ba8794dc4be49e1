import os

import pytest

from bridge.models import Job
from bridge.steering import jobs
from meatproxy_site.api import jobs as api
from rooms.home import limits
from tests.support.secrets_gate.screens import Desk


@pytest.fixture
def desk(site, home, monkeypatch):
    """The person at their window. No job worker is started, so a job that is let through stays `pending`."""
    monkeypatch.setitem(api.asking, "runbridge", 1)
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
def worker(site, desk):
    """Calls the workers' routes, as this process."""

    def call(route, **payload):
        response = site.api(f"jobs/{route}", **{"pid": os.getpid(), **payload})
        assert response.status_code == 200, response.text
        return response.json()

    call.take = lambda holding=(), **more: call("take", verb="runbridge", holding=holding, timeout=0, **more)
    return call
