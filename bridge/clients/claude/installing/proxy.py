"""When Claude Code would call the server through a proxy."""

import json
import os
from contextlib import suppress
from pathlib import Path

from bridge.clients.claude import folders
from bridge.installing.entries.proxies import Rules

RULES = Rules(("http_proxy", "https_proxy", "all_proxy"), ("no_proxy", "NO_PROXY"), star_excepts_addresses=True)


def for_a_new_chat() -> str:
    """The variable that would cause it in a chat started from here, and where that is set."""
    environ = dict(os.environ)
    places: dict[str, str] = {}
    for file in reversed(folders.settings_files(Path.cwd())):
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            given = dict(json.loads(file.read_bytes())["env"])
            environ |= {name: str(value) for name, value in given.items()}
            places |= dict.fromkeys(given, f" in {file}")
    name = RULES.variable_in_the_way(environ)
    return name and name + places.get(name, "")


def for_our_parent() -> str:
    """The same for the Claude that started this process, which passes on all of its environment."""
    return RULES.variable_in_the_way(os.environ)
