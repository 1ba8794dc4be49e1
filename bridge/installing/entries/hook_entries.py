"""Our handlers among the person's own, in the `hooks` table of a client's settings."""

import json
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bridge.clients.capabilities import DIALOGS
from bridge.clients.registry import CLIENTS
from bridge.installing.settings_files.formats import JSON, Settings, array, look_up, table, take_out
from bridge.installing.settings_files.parts import Part

NAME = "hooks"
Groups = list[dict[str, Any]]
Handlers = Callable[[], dict[str, Groups]]
# Whichever Python and home it was installed from, so that a move leaves no second copy behind.
_OUR_COMMAND = re.compile(r" -I -S .*/hook\.py'? ([\w-]+).* 2>/dev/null")
_DIALOG_COMMAND = re.compile(r"/hook\.py'? [\w-]+ dialog ")


def part(client: str, file: Path, usual: Handlers, with_dialogs: bool | None) -> Part:
    """With None for `with_dialogs`, they stay on or off as the file has them."""

    def add(settings: Settings) -> None:
        wanted = usual()
        is_on = with_dialogs or (with_dialogs is None and _DIALOG_COMMAND.search(json.dumps(settings.get("hooks"))))
        if is_on and (dialogs := DIALOGS.of(client)):
            for event, groups in dialogs.handlers().items():
                wanted[event] = [*wanted.get(event, ()), *groups]
        _install(settings, wanted)

    return Part(NAME, file, JSON, add, lambda settings: _install(settings, {}))


def is_ours(handler: object) -> bool:
    found = _OUR_COMMAND.search(str(look_up(handler, "command")))
    return bool(found and found[1] in CLIENTS)


def homes_in(parts: list[Part]) -> set[Path]:
    """The homes whose hook program a client's settings run."""
    commands = (command for part in parts if part.name == NAME for command in _our_commands(part.settings()))
    return {Path(word).parent for command in commands for word in shlex.split(command) if word.endswith("/hook.py")}


def _our_commands(settings: Any) -> Iterator[str]:
    if is_ours(settings):
        yield settings["command"]
    elif isinstance(settings, dict | list):
        for inner in settings.values() if isinstance(settings, dict) else settings:
            yield from _our_commands(inner)


def _install(settings: Settings, wanted: dict[str, Groups]) -> None:
    for event in wanted:
        array(table(settings, "hooks"), event)
    events = settings.get("hooks")
    for event, groups in list(events.items()) if isinstance(events, dict) else ():
        if isinstance(groups, list) and (merged := _merged(groups, wanted.get(event, []))) != groups:
            groups[:] = merged
            if not merged:
                take_out(settings, "hooks", event)


def _merged(groups: list[Any], wanted: Groups) -> list[Any]:
    """Ours take the places that ours had, or go last: Codex trusts a handler by its position."""
    merged, waiting = [], list(wanted)
    for group in groups:
        handlers = look_up(group, "hooks")
        if not isinstance(handlers, list) or not any(map(is_ours, handlers)):
            merged.append(group)
            continue
        theirs = [handler for handler in handlers if not is_ours(handler)]
        if waiting and group | {"hooks": list(filter(is_ours, handlers))} == waiting[0]:
            merged.append(group)
            del waiting[0]
        elif theirs:
            merged.append(group | {"hooks": theirs})
        elif waiting:
            merged.append(waiting.pop(0))
    return merged + waiting
