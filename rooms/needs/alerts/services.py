"""The services that alerts go to. Nothing else touches their URLs, which hold credentials. It imports no Django."""

import hmac
import logging
import re
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from typing import Any, NamedTuple

from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import Refused

# Apprise gives up after 4 s, when a slow service may well have the alert. Trying again would then send it twice.
ANSWER_S = 20
# How Apprise's services word an HTTP status in their warnings.
_STATUS = re.compile(r"(?:error|status|code)[= :]+([1-5]\d\d)\b", re.IGNORECASE)


class Alert(NamedTuple):
    title: str
    body: str


class Service:
    def __init__(self, position: int, url: str) -> None:
        import apprise  # It takes long to load, and much memory.

        # With a `service_timeout`, Apprise sends from a pool of its own, and Python waits for that pool at exit.
        asset = apprise.AppriseAsset(app_id="Meat Proxy", app_desc="Meat Proxy", async_mode=False, service_timeout=0)
        plugin: Any = None
        with suppress(ValueError):  # Such as for bytes that are not text.
            plugin = apprise.Apprise.instantiate(url, asset=asset)
        if plugin is None:
            raise Refused(
                f"URL {position} of the alerts setting (MEATPROXY_ALERTS) is not one that Apprise can use: its service "
                "is unknown, or a part is missing or wrong. It is not shown, since it may hold a password. "
                "Correct it or remove it."
            )
        if "rto=" not in url:
            plugin.socket_read_timeout = ANSWER_S
        self.title = f"{plugin.service_name} (URL {position})"
        self._url, self._apprise = url, apprise.Apprise(plugin, asset=asset)

    @property
    def mark(self) -> str:
        """Tells it from other services in the database, and gives nothing of its URL away."""
        key = credentials.read(credentials.SECRET_KEY).encode()
        return hmac.new(key, self._url.encode(errors="replace"), "sha256").hexdigest()[:16]

    def send(self, alert: Alert) -> str:
        """Waits for the service. Returns why it failed, or nothing."""
        with self._apprise.notify(alert.body, alert.title, body_format="text", log_level=logging.WARNING) as result:
            return "" if result else _cause(" ".join(entry.message for entry in result.logs()))


@cache
def _named(urls: tuple[str, ...]) -> list[Service]:
    for library in ("apprise", "urllib3"):  # Their lines quote URLs, whole or in part.
        logging.getLogger(library).propagate = False
        logging.getLogger(library).addHandler(logging.NullHandler())
    return [Service(position, url) for position, url in enumerate(urls, 1)]


def configured() -> list[Service]:
    """Refused if any of them cannot be used."""
    return _named(config().alerts) if config().alerts else []


def a_test() -> Alert:
    return Alert("Meat Proxy: a test", f"Alerts reach you here.\n{link()}")


def link() -> str:
    return f"{config().public_url or config().url}/needs-you/"


def _cause(warnings: str) -> str:
    """In our own words, because Apprise's may hold a part of the URL."""
    if found := _STATUS.search(warnings):
        phrase = next((status.phrase for status in HTTPStatus if status == int(found[1])), "")
        return f"it answered HTTP {found[1]} {phrase}".strip()
    return (
        "it could not be reached, or did not answer"
        if "connection" in warnings.lower()
        else "it did not take the alert"
    )
