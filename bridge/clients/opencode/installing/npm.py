"""With any plugin, OpenCode's start waits for a download from npm, until that has worked once.

Ours needs none. Making the download look done would keep it from a plugin of the person's, so it is made to fail fast.
"""

from contextlib import suppress
from pathlib import Path

from bridge.clients.opencode import folders
from bridge.installing.entries import own_files
from bridge.installing.settings_files.parts import Part
from rooms.home.refused import Refused

# Out of reach of its registry, npm otherwise tries twice more, over 70 seconds.
NO_RETRIES = "fetch-retries=0"


def file() -> Path:
    return folders.settings_folder() / ".npmrc"


def parts() -> list[Part]:
    """Nothing where the person has a file of their own."""
    part = own_files.part("npm settings", file(), lambda: NO_RETRIES)
    with suppress(Refused):
        if part.is_present() or not part.file.exists():
            return [part]
    return []
