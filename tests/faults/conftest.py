import pytest

from tests.support.faults.rig import UNLIMITED, Probed


@pytest.fixture
def probed(home):
    with Probed(home / ".meat-proxy", **UNLIMITED) as server:
        yield server
