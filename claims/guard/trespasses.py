"""Who changed a claimed file, going by the tool calls that ran meanwhile. The calls are kept only in memory."""

import os
import re
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from claims import paths
from claims.claimed import ClaimedPaths
from claims.models import Copy
from claims.paths import Place
from claims.shell.effects import Effects, Sweep
from rooms.members import chats
from rooms.models import Agent, Chat

# Enough for everything that a team of agents does during one long test run.
CALLS_KEPT = 500
# The clock that stamps files may lag the real one by a tick.
TICK_S = 0.01
# An editing tool reports back sooner than this after it has written. One that has not, failed or was refused.
EDIT_REPORTED_S = 2
# The person is unlikely to wipe a file during a call this short, and may well during a test run.
BRIEF_CALL_S = 3
GIT_EXPANDS = re.compile(r"^:|[*?]")


@dataclass(eq=False)
class Watched:
    """A tool call that can change files. Its times are the system's, to be compared with those of files."""

    chat: Chat
    id: str
    cwd: str
    is_edit: bool = False
    # What it plainly changes, what it plainly deletes or reverts, and whether it may change any other file.
    named: ClaimedPaths = field(default_factory=ClaimedPaths)
    wipes: ClaimedPaths = field(default_factory=ClaimedPaths)
    is_open_ended: bool = False
    # It did not run, unless its client says afterwards that it did.
    denied: bool = False
    started: float = field(default_factory=time.time)
    ended: float | None = None
    # When its chat ended. It ran no longer than that, though no hook may ever say so.
    orphaned: float | None = None
    # Its chat has finished a later call, so it runs in the background, or was refused at a prompt.
    lingers: bool = False
    # What its chat is to be told when it ends. None once that is too late.
    to_tell: list[str] | None = field(default_factory=list)

    def note(self, effects: Effects) -> None:
        """What a holder's command does to its own files."""
        reverted = [path for sweep in effects.sweeps if sweep.harm == "discard" for path in _reach(sweep)]
        swept = [path for sweep in effects.sweeps if sweep.harm not in ("stage", "commit") for path in _reach(sweep)]
        self.named = ClaimedPaths([*self.named, *(change.path for change in effects.changes), *reverted])
        self.wipes = ClaimedPaths([*(change.path for change in effects.changes if change.verb != "write"), *swept])


def _reach(sweep: Sweep) -> list[str]:
    """A pathspec that git would expand stands for the whole checkout."""
    folder, top = sweep.repository.folder, str(sweep.repository.top)
    named = (top if GIT_EXPANDS.search(each) else os.path.normpath(folder / each) for each in sweep.pathspecs)
    return list(named) or [top]


class Holder(Enum):
    """Whether the holder made a change."""

    YES = auto()
    MAYBE = auto()
    NO = auto()


@dataclass(frozen=True)
class Blame:
    holder: Holder
    # The calls that may have made it: other chats', and the holder's own.
    others: Sequence[Watched] = ()
    own: Sequence[Watched] = ()
    is_holders_edit: bool = False
    # Whether the holder would know why, should the file be deleted or back to a committed state.
    explains_wipe: bool = False


# What is there when a file is claimed is the holder's.
FIRST_SIGHT = Blame(Holder.YES)
HOLDERS_EDIT = Blame(Holder.YES, is_holders_edit=True)


@dataclass
class Trespass:
    """A claimed file that changed, and not plainly by its holder."""

    place: Place
    blame: Blame
    # The uncommitted work that it displaced, and whether the file is now deleted or back to a committed state.
    lost: Copy | None = None
    is_wiped: bool = False


_calls: deque[Watched] = deque(maxlen=CALLS_KEPT)


def begin(watched: Watched) -> None:
    watched.started = time.time()
    _calls.append(watched)


def finish(unknown: Watched) -> Watched:
    """The call of that chat and id. If its start was not seen, as before a restart, this stands in for it."""
    running = [each for each in _calls.copy() if each.ended is None and each.chat.pk == unknown.chat.pk]
    watched = next((each for each in reversed(running) if each.id == unknown.id), unknown)
    if watched is unknown:
        watched.started = 0
        _calls.append(watched)
    for earlier in running:
        earlier.lingers |= earlier.started < watched.started
    watched.ended, watched.denied = time.time(), False
    return watched


def abandon(chat: Chat) -> bool:
    """The turn is over, and a call that was interrupted has had no end of its own. Returns whether there was one."""
    running = [each for each in _calls.copy() if each.ended is None and each.chat.pk == chat.pk]
    for watched in running:
        watched.ended, watched.to_tell = time.time(), None
        watched.denied |= watched.is_edit
    return any(not watched.denied for watched in running)


def abandon_with_the_chat(chat: Chat, **_: object) -> None:
    """It has ended or moved, perhaps with no hook of its own: each call remembers the chat as it was, alive."""
    for watched in _calls.copy():
        if watched.ended is None and watched.chat.pk == chat.pk:
            watched.orphaned = watched.orphaned or time.time()


def since(moment: float) -> list[Watched]:
    """The calls that have run at some time after it."""
    calls = (each for each in _calls.copy() if not each.denied)
    return [
        each for each in calls if (end > moment if (end := each.ended or each.orphaned) else chats.is_alive(each.chat))
    ]


def is_running(chat_id: int | None) -> bool:
    """Whether that chat may be writing to any file just now."""
    return any(call.chat.pk == chat_id and call.is_open_ended for call in since(time.time()))


def blame(holder: Agent, place: Place, calls: Sequence[Watched], changed_at: float | None) -> Blame:
    """Of these calls, which were all running at some time since the file was last seen unchanged."""
    path = place.path
    able = [call for call in calls if _could_have(call, path, changed_at)]
    own = [call for call in able if call.chat.pk == holder.chat_id]
    others = [call for call in able if call not in own]
    if certain := [call for call in others if call.named.covers(path)]:
        return Blame(Holder.MAYBE if own else Holder.NO, certain, own)
    # A command that was started in another checkout is suspected only for want of a likelier cause.
    if (nearby := [call for call in others if paths.overlap(os.path.realpath(call.cwd), place.checkout)]) or own:
        others = nearby
    elif not holder.is_hooked:
        others = [call for call in others if call.ended]
    active = [call for call in own if call.ended or not call.lingers]
    naming = [call for call in active if call.named.covers(path)]
    is_edit = any(call.is_edit and call.ended for call in naming)
    explains_wipe = is_edit or any(call.wipes.covers(path) for call in active)
    explains_wipe |= not others and bool(naming or any(map(_was_brief, active)))
    # `sed -i FILE && pytest` writes at its start, so it does not explain a change after another's call has begun.
    is_latest = any(all(other.started < call.started for other in others) for call in naming)
    if is_edit or is_latest or (not others and (active or not holder.is_hooked)):
        return Blame(Holder.YES, others, own, is_edit and len(own) == 1, explains_wipe)
    return Blame(Holder.MAYBE if own or not holder.is_hooked else Holder.NO, others, own, explains_wipe=explains_wipe)


def running_at(moment: float, calls: Sequence[Watched]) -> list[Watched]:
    return [call for call in calls if call.started - TICK_S <= moment <= (call.ended or moment) + TICK_S]


def _was_brief(call: Watched) -> bool:
    return (call.ended or time.time()) - call.started < BRIEF_CALL_S


def _could_have(call: Watched, path: str, changed_at: float | None) -> bool:
    if call.is_edit and call.ended is None and changed_at and time.time() - changed_at > EDIT_REPORTED_S:
        return False
    return call.is_open_ended or call.named.covers(path)
