"""Codex runs only the hooks that the person has trusted. Granting that is never ours to do."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bridge.clients.codex import app_server
from bridge.installing.checks import Check, failed, noted, passed
from bridge.installing.entries.hook_entries import is_ours
from bridge.installing.settings_files.formats import TOML, Settings, look_up, take_out
from bridge.installing.settings_files.parts import Part
from rooms.home.refused import Refused

NAME = "hooks trusted"
HOW_TO_TRUST = 'Open `codex` and trust them at "Hooks need review", or type /hooks there.'


def check() -> Check:
    """Only Codex can tell, because the hash that it keeps is of its own making."""
    try:
        listed = asyncio.run(_listed())
    except (Refused, OSError) as error:
        return noted(NAME, f"unknown, because Codex could not be asked: {str(error).removeprefix('Refused: ')}")
    ours = [hook for hook in listed.get("hooks", ()) if is_ours(hook)]
    if not ours:
        complaints = "; ".join(map(str, [*listed.get("errors", ()), *listed.get("warnings", ())]))
        fix = "Correct hooks.json, and see that `hooks` is not switched off under [features] in config.toml."
        return failed(NAME, f"Codex loads none of them ({complaints or 'it gives no reason'})", fix)
    if idle := [hook for hook in ours if hook.get("trustStatus") != "trusted" or hook.get("enabled") is False]:
        return failed(NAME, f"Codex skips {len(idle)} of {len(ours)}, as untrusted or switched off", HOW_TO_TRUST)
    return passed(NAME, f"all {len(ours)}")


async def _listed() -> dict[str, Any]:
    async with app_server.private() as codex:
        match await codex.request("hooks/list", cwds=[str(Path.home())]):
            case {"data": [dict(listed)]}:
                return listed
            case other:
                raise app_server.ProtocolChanged(f"hooks/list: {other}")


def part(config: Path, hooks: Part) -> Part:
    """Trust is kept by position. When our hooks go, the person's later ones move up, and their trust must follow."""

    def follow(settings: Settings) -> None:
        state = look_up(settings, "hooks", "state")
        moves = dict(_moves(hooks.settings()))
        moved = {}
        for key in list(state) if isinstance(state, dict) else ():
            file, *place = key.rsplit(":", 3)
            position = ":".join(place).replace("_", "")
            if position in moves and Path(file).resolve() == hooks.file.resolve():
                if moves[position]:
                    moved[f"{file}:{place[0]}:{moves[position]}"] = state[key]
                take_out(settings, "hooks", "state", key)
        if moved:
            settings.setdefault("hooks", {}).setdefault("state", {}).update(moved)

    return Part("trust in the hooks", config, TOML, add=lambda _: None, remove=follow)


def _moves(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each `event:group:handler` that changes once ours are out, with its new `group:handler`, or "" for ours."""
    events = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        gone = 0
        for at, group in enumerate(groups if isinstance(groups, list) else ()):
            handlers = look_up(group, "hooks")
            ours = [is_ours(handler) for handler in handlers] if isinstance(handlers, list) else []
            for index, is_one_of_ours in enumerate(ours):
                new = "" if is_one_of_ours else f"{at - gone}:{index - sum(ours[:index])}"
                if new != f"{at}:{index}":
                    yield f"{event.lower()}:{at}:{index}", new
            gone += bool(ours) and all(ours)
