"""Files that only their owner can read, and that last seconds. An environment holds keys, so no row stores one."""

import json
import os
import secrets
from pathlib import Path
from typing import Any

from rooms.home.config import config


def path_of(name: str) -> Path:
    return config().home / "launches" / name


def keep(contents: object, name: str = "") -> str:
    name = name or f"{secrets.token_hex(8)}.json"
    path_of(name).parent.mkdir(mode=0o700, exist_ok=True)
    with open(path_of(name), "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        json.dump(contents, file)
    return name


def read(name: str) -> Any:
    return json.loads(path_of(name).read_bytes())


def discard(name: str) -> None:
    if name:
        path_of(name).unlink(missing_ok=True)
