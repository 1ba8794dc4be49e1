import pytest

from bridge.clients import registry


@pytest.fixture(autouse=True)
def with_quill():
    registry.register("tests.support.quill")
    yield
    del registry.CLIENTS["quill"], registry.FOLDERS["quill"]
