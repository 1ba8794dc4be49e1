"""Loading the program in less time and memory."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Our libraries load these wherever they are installed, and do without them elsewhere. Together they take 16 MB.
UNUSED = (
    "OpenSSL",  # Twisted's TLS. A shared server gets its TLS from a proxy.
    "psycopg",  # Django REST framework's PostgreSQL fields. On PostgreSQL it is loaded by now, and stays.
    "httpx._main",  # httpx's command line.
)


@contextmanager
def lasting() -> Iterator[None]:
    """For loading what will stay as long as the process does."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Otherwise each full collection walks all of Django, which shows as a slow call in a hundred.
        gc.enable()


@contextmanager
def imports() -> Iterator[None]:
    """For importing the server."""
    hidden = [name for name in UNUSED if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None makes its import fail.
    gc.collect()  # What migrating left behind must not be frozen too.
    try:
        with lasting():
            yield
    finally:
        for name in hidden:
            del sys.modules[name]
