from contextlib import closing

import pytest

from rooms.models import Agent
from rooms.work import pausing
from tests.bridge.steering.conftest import desk, runner  # noqa: F401
from tests.support.board import scene
from tests.support.board.browser import browser, open_board  # noqa: F401


@pytest.fixture
def board(site, open_board):  # noqa: F811
    """Opens a page of the test's own server."""
    return lambda path="/", **options: open_board(site.sign_in_link(), path, **options)


@pytest.fixture
def busy(site, home, desk, runner):  # noqa: F811
    with closing(scene.play_all(site, home, desk, runner).connection):
        pausing.pause(Agent.objects.get(name="reviewer"), "Wait for the Redis version")
        yield
