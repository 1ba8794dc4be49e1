"""How a client's entry reaches the server: over HTTP, or else through the shim, which no proxy can divert."""

import ipaddress
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bridge.clients.contract import Client
from bridge.installing.checks import Check, failed
from bridge.installing.entries.connection import connection, headers_command, shim_for
from bridge.installing.settings_files.formats import Settings, look_up, take_out
from rooms.home.config import config


class Keys(NamedTuple):
    """One client's words for an entry's parts. A key of the other transport can keep it from starting."""

    client: Client
    headers: str
    other_http: tuple[str, ...] = ()
    other_stdio: tuple[str, ...] = ()


class ProxyRules(NamedTuple):
    """Whether a client would send its calls, token and all, to an HTTP proxy. No two read the variables alike."""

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


def connect(entry: Settings, keys: Keys, proxy_variable: str) -> None:
    """An entry that has the shim keeps it, since the next `install` may be run from a shell without the proxy."""
    wanted, command_key = shim_for(keys.client.name), keys.client.snippet.headers_command_key
    has_shim = entry.get("args") == wanted["args"] and look_up(entry, "env", "MEATPROXY_HOME")
    if config().server_url or proxy_variable or has_shim:
        dropped = ("url", keys.headers, command_key, *keys.other_http)
    else:
        dropped = ("command", "args", "env", *keys.other_stdio)
        wanted = {"url": connection().mcp_url, command_key: headers_command(keys.client.name)}
        headers = entry.get(keys.headers)
        for name in [name for name in headers if name.lower() == "authorization"] if isinstance(headers, dict) else ():
            take_out(entry, keys.headers, name)
    for key in dropped:
        entry.pop(key, None)
    entry.update(wanted)


def proxy_check(entry: object, proxy_variable: str) -> Iterator[Check]:
    if proxy_variable and look_up(entry, "url"):
        detail = f"{proxy_variable} sends the calls to a proxy, since NO_PROXY does not except 127.0.0.1"
        yield failed("proxy", detail, "Run `meat-proxy install` here, which goes around it, or add that exception.")


def _has_server(exception: str) -> bool:
    """No client takes `localhost` for 127.0.0.1."""
    try:
        return ipaddress.ip_address(config().address[0]) in ipaddress.ip_network(exception, strict=False)
    except ValueError:
        return False
