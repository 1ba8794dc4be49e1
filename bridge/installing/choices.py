"""What the person asked of `install`, for `status` and `uninstall` to go by."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rooms.home.config import config


class Choices(NamedTuple):
    service: bool = True
    left_out: tuple[str, ...] = ()
    # By client, the settings folders that have been wired.
    profiles: Mapping[str, list[str]] = {}


def recalled() -> Choices:
    try:
        stored = json.loads(_file().read_bytes())
        profiles = {name: list(map(str, found)) for name, found in dict(stored.get("profiles", {})).items()}
        return Choices(bool(stored["service"]), tuple(stored["left_out"]), profiles)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Choices()


def remember(choices: Choices) -> None:
    if choices == Choices():
        _file().unlink(missing_ok=True)
    elif choices != recalled():
        _file().write_text(json.dumps(choices._asdict()), encoding="utf-8")


def _file() -> Path:
    return config().home / "install.json"
