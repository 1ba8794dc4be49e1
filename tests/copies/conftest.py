import shutil

import pytest

from rooms.home.config import config


@pytest.fixture(autouse=True)
def no_earlier_copies():
    """The site's home outlasts a test."""
    shutil.rmtree(config().home / "copies", ignore_errors=True)


@pytest.fixture
def a(ember):
    return ember / "src/a.py"
