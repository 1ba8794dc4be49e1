"""Settings given to `install` go into the home's config.toml, where the service and every later shell find them."""

from bridge.installing.settings_files.formats import TOML, Settings
from bridge.installing.settings_files.parts import Part
from rooms.home.config import SETTINGS, config, key_of, load


def part() -> Part:
    stored = load({"MEATPROXY_HOME": str(config().home)})
    given = {key: getattr(config(), key) for key in SETTINGS if getattr(config(), key) != getattr(stored, key)}

    def keep(settings: Settings) -> None:
        spelled = {key_of(written): written for written in settings}
        for key, value in given.items():
            settings[spelled.get(key, key)] = list(value) if isinstance(value, tuple) else value

    name = ", ".join(f"MEATPROXY_{key.upper()}" for key in given)
    # Private, because a database's URL can hold its password.
    return Part(name, config().file, TOML, keep, remove=lambda _: None, private=bool(given))
