import pytest

from tests.support.installing.machine import Machine


@pytest.fixture
def machine(home):
    machine = Machine(home)
    yield machine
    machine.switch_off()
