"""Our handlers among the person's own, in the `hooks` table of a client's settings."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from bridge.clients.capabilities import DIALOGS
from bridge.clients.registry import CLIENTS
from bridge.hooks import program
from bridge.installing.settings_files.formats import JSON, Settings, array, look_up, table, take_out
from bridge.installing.settings_files.parts import Part

NAME = "hooks"
Groups = list[dict[str, Any]]
Handlers = Callable[[], dict[str, Groups]]


def part(client: str, file: Path, usual: Handlers, with_dialogs: bool | None) -> Part:
    """With None for `with_dialogs`, they stay on or off as the file has them."""

    def add(settings: Settings) -> None:
        wanted = usual()
        was_on = any("dialog" in program.arguments_of(handler) for handler in _ours_in(settings.get("hooks")))
        is_on = was_on if with_dialogs is None else with_dialogs
        if is_on and (dialogs := DIALOGS.of(client)):
            for event, groups in dialogs.handlers().items():
                wanted[event] = [*wanted.get(event, ()), *groups]
        _install(settings, wanted)

    return Part(NAME, file, JSON, add, lambda settings: _install(settings, {}))


def is_ours(handler: object) -> bool:
    """Whichever Python and home it was installed from, so that a move leaves no second copy behind."""
    return any(client in CLIENTS for client in program.arguments_of(handler)[1:2])


def ours_in(parts: list[Part]) -> list[Settings]:
    """Our handlers in a client's settings."""
    return [handler for part in parts if part.name == NAME for handler in _ours_in(part.settings())]


def homes_in(parts: list[Part]) -> set[Path]:
    """The homes whose hook program a client's settings run."""
    return {Path(program.arguments_of(handler)[0]).parent for handler in ours_in(parts)}


def _ours_in(settings: Any) -> Iterator[Settings]:
    if is_ours(settings):
        yield settings
    elif isinstance(settings, dict | list):
        for inner in settings.values() if isinstance(settings, dict) else settings:
            yield from _ours_in(inner)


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
