import pytest

from tests.board.browser import browser, open_board  # noqa: F401


@pytest.fixture
def board(site, open_board):  # noqa: F811
    """Opens a page of the test's own server."""
    return lambda path="/", **options: open_board(site.sign_in_link(), path, **options)
