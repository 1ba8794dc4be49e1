"""When Codex would call the server through a proxy."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress

import psutil

from bridge.clients.codex.folders import settings_folder
from bridge.installing.entries.proxies import Rules

RULES = Rules(("http_proxy", "all_proxy"), ("NO_PROXY", "no_proxy"), star_excepts_addresses=False)
_ASSIGNMENT = re.compile(
    r"""^\s*(?:export\s+)?(\w+_proxy)[ \t]*=[ \t]*["']?([^"'#\n]*)""", re.MULTILINE | re.IGNORECASE
)


def for_a_new_chat() -> str:
    """The variable that would cause it in a chat started from here, and where that is set."""
    return _with_dotenv(os.environ)


def for_our_parent() -> str:
    """The same for the Codex that started this process, which passes on hardly any of its environment."""
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            if process.name().startswith("codex"):
                return _with_dotenv(process.environ())
    return ""


def _with_dotenv(environ: Mapping[str, str]) -> str:
    file, given = settings_folder(environ) / ".env", {}
    with suppress(OSError, ValueError):
        for name, value in _ASSIGNMENT.findall(file.read_text(encoding="utf-8-sig")):
            given[name] = re.sub(r"\$\{?(\w+)\}?", lambda used: environ.get(used[1], ""), value)
    name = RULES.variable_in_the_way({**environ, **given})
    return f"{name} in {file}" if name in given else name
