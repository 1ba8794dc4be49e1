"""A settings file as a plain dict, and back again in the layout that its owner gave it.

Both directions raise ValueError with the cause.
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from bridge.installing.settings_files import commented_json, syntax, toml_text

Settings = dict[str, Any]


class Format(NamedTuple):
    parse: Callable[[str], Settings]
    # Takes the text as it was, and the settings that it should now hold.
    render: Callable[[str, Settings], str]


def table(settings: Settings, *keys: str) -> Settings:
    """The table at this path, made if it is missing."""
    for key in keys:
        settings = settings.setdefault(key, {})
        if not isinstance(settings, dict):
            raise ValueError(f"`{key}` should hold keys and values")
    return settings


def array(settings: Settings, key: str) -> list[Any]:
    """The list under this key, made if it is missing."""
    found = settings.setdefault(key, [])
    if not isinstance(found, list):
        raise ValueError(f"`{key}` should hold a list")
    return found


def take_out(settings: Settings, *keys: str) -> None:
    """Delete the value at this path, and each table above it that held nothing else."""
    first, *rest = keys
    if not rest:
        settings.pop(first, None)
    elif isinstance(inner := settings.get(first), dict) and inner:
        take_out(inner, *rest)
        if not inner:
            del settings[first]


def look_up(settings: Any, *keys: str) -> Any:
    """The value at this path, or None."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _parse_json(text: str) -> Settings:
    try:
        settings = json.loads(text if text.strip() else "{}", object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(syntax.explain_json(text, error)) from None
    if not isinstance(settings, dict):
        raise ValueError("it should hold one JSON object")
    return settings


def _without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
    """Writing the file back would silently drop all but the last."""
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice")
    return found


def _render_json(before: str, settings: Settings) -> str:
    indent = re.search(r'^[ \t]+(?=")', before, re.MULTILINE)
    return json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False, allow_nan=False) + "\n"


JSON = Format(_parse_json, _render_json)
COMMENTED_JSON = Format(lambda text: _parse_json(commented_json.plain(text)), commented_json.render)
TOML = Format(toml_text.parse, toml_text.render)
# A file that is ours from its first line to its last.
WHOLE = Format(lambda text: {"text": text} if text else {}, lambda _, settings: settings.get("text", ""))
