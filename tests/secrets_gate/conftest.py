import os
import subprocess
from contextlib import closing

import pytest

from tests.support.secrets_gate.canary import Canary
from tests.support.secrets_gate.screens import Desk, Display, Tmux


@pytest.fixture
def canary():
    return Canary()


@pytest.fixture
def tmux(home):
    with closing(Tmux(home)) as tmux:
        yield tmux


@pytest.fixture(scope="session")
def display():
    with closing(Display()) as display:
        yield display


@pytest.fixture
def desk(home):
    with closing(Desk(home)) as desk:
        yield desk


@pytest.fixture
def human(site, desk):
    """The person at a scripted window of the `site` server."""
    site.configure(backends="exec", exec=desk.env["MEATPROXY_EXEC"])
    return desk


@pytest.fixture
def launch(home):
    """Starts a program with a Meat Proxy home of its own and no server."""
    started = []

    def launch(*argv, cwd=home, **env):
        environ = os.environ | {"MEATPROXY_HOME": str(home / ".meat-proxy")} | env
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(argv, cwd=cwd, env=environ, text=True, **pipes))
        return started[-1]

    yield launch
    for process in started:
        with process:
            process.terminate()
