"""Between an upgrade and the next `install`, a verb talks to a server that does not know all that it asks for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rooms.home.refused import Refused

RESTART = "Meat Proxy was upgraded after the server started. Run `meat-proxy install`, which restarts it."
# The verb has failed already, so a hung server must not hold its message up for long.
ANSWER_S = 1


@contextmanager
def naming_an_older_server() -> Iterator[None]:
    """It is asked only once a verb has failed, so one that works pays nothing."""
    try:
        yield
    except Exception as error:
        if not _server_is_older():
            raise
        raise Refused(f"{error.reason}\n{RESTART}" if isinstance(error, Refused) else RESTART) from None


def _server_is_older() -> bool:
    from bridge.installing.server import running
    from rooms.home import credentials
    from rooms.home.config import config

    with suppress(Refused, OSError):
        if not config().server_url and credentials.agents_file().exists():
            return "code" in running.outdated(running.describe(timeout=ANSWER_S))
    return False
