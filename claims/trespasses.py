"""A claimed file that changed under another chat's call anyway: by a script, or by a client that ignored a denial."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from claims import memory, paths, telling
from claims.calls import ToolCall
from claims.disk import Disk
from claims.models import Claim
from claims.paths import Place
from claims.snapshots import Snapshot
from rooms import lines
from rooms.database import write
from rooms.mail import messages
from rooms.models import Chat

# Enough for everything that a team of agents does during one long test run.
CALLS_KEPT = 500

_order = count()


@dataclass
class Watched:
    """A call made while there were claims, with its start and end in the order of all such events."""

    call: ToolCall
    named: list[Place] = field(default_factory=list)
    before: Snapshot | None = None
    started: int = field(default_factory=_order.__next__)
    ended: int | None = None
    denied: bool = False


_calls: deque[Watched] = deque(maxlen=CALLS_KEPT)
_reported: memory.Recent[tuple[int, int, str, bool]] = memory.Recent()


def watch(call: ToolCall) -> Watched:
    _calls.append(Watched(call))
    return _calls[-1]


def finish(chat: Chat, call_id: str) -> Watched | None:
    for watched in reversed(_calls):
        if watched.call.id == call_id and watched.call.chat == chat and watched.ended is None:
            watched.ended = next(_order)
            return watched
    return None


def abandon(chat: Chat) -> None:
    """The turn is over. A call that was denied or interrupted has had no end of its own."""
    for watched in _calls:
        if watched.call.chat == chat and watched.ended is None:
            watched.ended, watched.before = next(_order), None


def meanwhile(watched: Watched) -> list[ToolCall]:
    """Other chats' calls that ran during this one, on its machine."""
    overlapping = (other for other in _calls if other.ended is None or other.ended > watched.started)
    calls, own = (other.call for other in overlapping if not other.denied), watched.call.chat
    return [call for call in calls if call.chat != own and call.chat.machine == own.machine]


def unexplained(changed: list[Path], others: list[Claim], concurrent: list[ToolCall], disk: Disk) -> list[Place]:
    """Less the files that their holder plainly changed itself."""
    for call in concurrent:
        if own := [Path(claim.path) for claim in others if claim.agent.chat_id == call.chat.pk]:
            effects = call.effects(own)
            explained = [change.path for change in effects.changes] + (own if effects.sweeps else [])
            changed = [path for path in changed if not any(paths.covers(reason, path) for reason in explained)]
    return [paths.place(path, disk.checkout(path)) for path in changed]


def report(call: ToolCall, changed: list[Place], named: list[Place], others: list[Claim]) -> list[str]:
    """Tell each holder and the board, once. Returns what to tell the chat that made the call.

    It is certain only for what the call itself `named`: a person or a third program may have been at work.
    """
    told = []
    for claim in others:
        for certain in (True, False):
            own = (p.path for p in changed if claim.place.covers(p) and any(n.covers(p) for n in named) == certain)
            if files := [path for path in own if _reported.is_first((claim.pk, call.chat.pk, path, certain))]:
                told.append(_tell(call, claim, files, "changed" if certain else "may have changed"))
    return told


def _tell(call: ToolCall, claim: Claim, files: list[str], did: str) -> str:
    holder, who = claim.agent, telling.name_of(call.chat, claim.agent.room)
    listed = lines.listed(paths.shown(path, paths.start_of(holder)) for path in files)
    with write():
        on_board = f"{who} {did} {listed}, which {holder.name} has claimed."
        messages.notify(holder.room, on_board, [] if holder.is_hooked else [holder])
        telling.tell(holder.chat, f"{who} {did} {listed}, which you have claimed. Read it again before you edit it.")
    return (
        f"Meat Proxy: that call {did} {lines.listed(paths.shown(path, call.cwd) for path in files)}, which "
        f"{holder.name} has claimed. {holder.name} has been told. If it was you, do not undo it: say what you changed."
    )
