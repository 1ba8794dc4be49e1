"""Whether a client's version is the one that the tests ran. Another may well work, so it is never more than a note."""

import re
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bridge.clients.contract import Client
from bridge.clients.shared.programs import client_environment, find_program
from bridge.installing.checks import Check, noted, passed
from rooms.home.refused import Refused

# The slowest take three seconds on an idle machine.
ANSWER_S = 15


def check_all(clients: list[Client]) -> dict[str, list[Check]]:
    """By name. They are asked at the same time."""
    with ThreadPoolExecutor() as pool:
        return dict(pool.map(lambda client: (client.name, list(_check(client))), clients))


def _check(client: Client) -> Iterator[Check]:
    """Nothing for a client whose program is not here, as with only its desktop app."""
    try:
        found = _of(find_program(client.name))
    except Refused:
        return
    if found == client.tested_version:
        yield passed("version", found)
    else:
        detail = f"{found or 'unknown'}; Meat Proxy was tested with {client.tested_version}"
        yield noted("version", detail, "If something does not work, update both.")


def _of(program: str) -> str:
    try:
        done = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL, capture_output=True, env=client_environment(), timeout=ANSWER_S,
        )  # fmt: skip
    except (OSError, subprocess.TimeoutExpired):
        return ""
    found = re.search(rb"\d{1,9}\.\d{1,9}\.\d{1,9}(-[\w.]{0,40}\w)?", done.stdout)
    return found[0].decode() if found else ""
