"""What the person asked of `install`, kept for `status`, `uninstall` and the server."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from bridge.installing.settings_files.formats import TOML, Settings
from bridge.installing.settings_files.parts import Part
from rooms.home.config import SETTINGS, config, key_of, load


class Choices(NamedTuple):
    service: bool = True
    left_out: tuple[str, ...] = ()
    # By client, the settings folders that have been wired.
    profiles: Mapping[str, list[str]] = {}
    # The clients for which the person turned the settings for waking down.
    declined: tuple[str, ...] = ()
    # By file, the values that those settings replaced. None where there was none.
    replaced: Mapping[str, dict[str, Any]] = {}


def recalled() -> Choices:
    try:
        stored = json.loads(_file().read_bytes())
        profiles = {name: list(map(str, found)) for name, found in dict(stored.get("profiles", {})).items()}
        replaced = {file: dict(values) for file, values in dict(stored.get("replaced", {})).items()}
        declined = tuple(stored.get("declined", ()))
        return Choices(bool(stored["service"]), tuple(stored["left_out"]), profiles, declined, replaced)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Choices()


def remember(choices: Choices) -> None:
    if choices == Choices():
        _file().unlink(missing_ok=True)
    elif choices != recalled():
        _file().write_text(json.dumps(choices._asdict()), encoding="utf-8")


def _file() -> Path:
    return config().home / "install.json"


def settings_part() -> Part:
    """Settings given to `install` go into config.toml, where the service and every later shell find them."""
    stored = load({"MEATPROXY_HOME": str(config().home)})
    given = {key: getattr(config(), key) for key in SETTINGS if getattr(config(), key) != getattr(stored, key)}

    def keep(settings: Settings) -> None:
        spelled = {key_of(written): written for written in settings}
        for key, value in given.items():
            settings[spelled.get(key, key)] = list(value) if isinstance(value, tuple) else value

    name = ", ".join(f"MEATPROXY_{key.upper()}" for key in given)
    # Private, because a database's URL can hold its password.
    return Part(name, config().file, TOML, keep, remove=lambda _: None, private=bool(given))
