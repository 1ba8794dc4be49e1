"""Whether a client would send its calls for this machine's server, token and all, to an HTTP proxy."""

import ipaddress
import re
from collections.abc import Mapping
from typing import NamedTuple

from rooms.home.config import config


class Rules(NamedTuple):
    """How one client reads its environment. No two agree."""

    # Any of these, in either letter case, takes an http:// call.
    proxies: tuple[str, ...]
    # Only the first of these that is set counts.
    exceptions: tuple[str, ...]
    star_excepts_addresses: bool

    def variable_in_the_way(self, environ: Mapping[str, str]) -> str:
        excepted = next(filter(None, map(environ.get, self.exceptions)), "")
        if (excepted == "*" and self.star_excepts_addresses) or any(map(_has_server, re.split(r"[,\s]+", excepted))):
            return ""
        return next((name for name, value in environ.items() if name.lower() in self.proxies and value.strip()), "")


def _has_server(exception: str) -> bool:
    """Neither client takes `localhost` for 127.0.0.1."""
    try:
        return ipaddress.ip_address(config().address[0]) in ipaddress.ip_network(exception, strict=False)
    except ValueError:
        return False
