"""What the person asked of the last install, so that `status` does not call it a fault."""

import json
from pathlib import Path
from typing import NamedTuple

from rooms.home.config import config


class Choices(NamedTuple):
    service: bool = True
    left_out: tuple[str, ...] = ()


def recalled() -> Choices:
    try:
        stored = json.loads(_file().read_bytes())
        return Choices(bool(stored["service"]), tuple(stored["left_out"]))
    except (OSError, ValueError, LookupError, TypeError):
        return Choices()


def remember(choices: Choices) -> None:
    if choices == Choices():
        _file().unlink(missing_ok=True)
    elif choices != recalled():
        _file().write_text(json.dumps(choices._asdict()), encoding="utf-8")


def _file() -> Path:
    return config().home / "install.json"
