import pytest

from tests.install.machine import Machine


@pytest.fixture
def machine(home):
    machine = Machine(home)
    yield machine
    machine.switch_off()
