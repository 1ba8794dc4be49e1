import shutil

import pytest

from claims.copies import watch
from rooms.home.config import config
from tests.support.waiting import wait_until


@pytest.fixture(autouse=True)
def no_earlier_copies():
    """The site's home outlasts a test."""
    wait_until(lambda: not watch._tasks, "the last test's copying")
    shutil.rmtree(config().home / "copies", ignore_errors=True)


@pytest.fixture
def a(ember):
    return ember / "src/a.py"
