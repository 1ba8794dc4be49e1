import pytest

from tests.support.tasks import Member


@pytest.fixture
def lead(site, ember):
    return Member(site, "claude", "lead", ember, ember).join()


@pytest.fixture
def ann(site, ember):
    return Member(site, "codex", "ann", ember, ember).join()


@pytest.fixture
def bob(site, ember):
    return Member(site, "codex", "bob", ember, ember).join()
