"""What each app calls its controls (the `desktop_labels` setting, over the defaults), and when a name matches."""

import unicodedata
from typing import NamedTuple

from bridge.clients.capabilities import DESKTOP, Desktop
from rooms.home.config import by_key, config
from rooms.home.refused import Refused


class Labels(NamedTuple):
    """Each field lists the accessible names that count as that control."""

    app: tuple[str, ...]
    mode: tuple[str, ...]
    composer: tuple[str, ...]
    placeholder: tuple[str, ...]
    new_chat: tuple[str, ...]
    sidebar: tuple[str, ...] = ("Sidebar", "Chat history")
    send: tuple[str, ...] = ("Send", "Send message")
    queue: tuple[str, ...] = ("Queue",)
    steer: tuple[str, ...] = ("Steer",)


def apps() -> dict[str, Desktop]:
    return {desktop.APP: desktop for desktop in DESKTOP.all().values()}


def labels_of(app: str) -> Labels:
    if app not in apps():
        raise Refused(f"{app!r} is not a desktop app. Choose {' or '.join(apps())}.")
    given = {
        name: {
            label: _names(names, f"desktop_labels.{name}.{label}")
            for label, names in _table(table, Labels._fields, f"desktop_labels.{name}").items()
        }
        for name, table in _table(dict(config().desktop_labels), tuple(apps()), "desktop_labels").items()
    }
    return apps()[app].LABELS._replace(**given.get(app, {}))


def how_to_relabel(app: str, label: str) -> str:
    return (
        f"If the app names it differently, find the name with `meat-proxy rundesktop --dump-tree {app}` "
        f"and set desktop_labels.{app}.{label}."
    )


def _table(value: object, known: tuple[str, ...], where: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise Refused(f"{where} must be a table with some of the keys {', '.join(known)}. Correct it or remove it.")
    return by_key(value, known, lambda _: where)


def _names(value: object, where: str) -> tuple[str, ...]:
    names = value if isinstance(value, list) else [value]
    # An empty name would match every control that has none.
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise Refused(f"{where} must be a name or a list of names, not {value!r}. Correct it or remove it.")
    return tuple(map(str, names))


def squeezed(text: str) -> str:
    """Without white space: editors drop blank lines, and the tree splits a line wherever its style changes."""
    return "".join(unicodedata.normalize("NFC", text).split())


def same_words(one: str, other: str) -> bool:
    return squeezed(one) == squeezed(other)


def is_one_of(name: str, labels: tuple[str, ...]) -> bool:
    return any(same_words(name.casefold(), label.casefold()) for label in labels)
