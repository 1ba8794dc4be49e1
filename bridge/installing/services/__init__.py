"""Starting the server at login, by whichever means this system has."""

from bridge.installing.services import launchd, run_key, systemd
from bridge.installing.services.contract import Manager

MANAGERS: tuple[Manager, ...] = (launchd, systemd, run_key)


def manager() -> Manager | None:
    """None in a container, in WSL without systemd, or over SSH to a Mac where nobody is logged in."""
    return next((found for found in MANAGERS if found.is_available()), None)
