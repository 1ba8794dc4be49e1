"""Runs a hook through its steps. Whatever waits on a person or a message is a parker, which the hook calls back."""

import asyncio
import logging
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from operator import itemgetter
from typing import TypeVar

from bridge.hooks import heartbeat
from bridge.hooks.payloads import Hook
from bridge.hooks.verdicts import Verdict
from rooms.core.database import in_database, unsynced
from rooms.home.refused import Refused
from rooms.members import chats
from rooms.models import Chat

logger = logging.getLogger(__name__)

# A hook gives up after 1.6 s, and then allows the call. So it is told to park for a decision that takes over this long,
DECIDING_S = 0.7
# and for how long at most. The clients end a hook after ten seconds.
LATE, LATE_S = "late", 6
# How long a denial waits for its records to be written.
RECORDING_S = 0.25

# A step that must read the disk or run git returns that part, to be awaited off the database's thread.
SlowPart = Callable[[], Awaitable[None]]
Step = Callable[[Hook, Verdict], SlowPart | None]
AnyStep = TypeVar("AnyStep", bound=Step)
# Takes the hook, what follows the first dot of its ticket, and the seconds left.
Parker = Callable[[Hook, str, float], Awaitable[Verdict]]


class Stage(IntEnum):
    """Deciding comes first and only reads, so that a full disk or a locked database cannot keep a denial back.

    Until RECORD, a step runs on the event loop and reads in its slow part, through `in_reader`. `hook.chat` then
    holds no more than the chat's identity.
    """

    HALT = 1
    DENY = 2
    RECORD = 3
    TELL = 4
    PARK = 5


_steps: defaultdict[tuple[str, str], list[tuple[Stage, Step]]] = defaultdict(list)
_parkers: dict[str, Parker] = {}
_recording: set[asyncio.Task[None]] = set()
_late: dict[str, asyncio.Task[Verdict]] = {}


def step(stage: Stage, *events: str, handler: str = "") -> Callable[[AnyStep], AnyStep]:
    """Run the function at these events. From RECORD on, that is on the database's thread."""

    def register(function: AnyStep) -> AnyStep:
        for event in events:
            _steps[handler, event].append((stage, function))
            _steps[handler, event].sort(key=itemgetter(0))
        return function

    return register


def parker(name: str) -> Callable[[Parker], Parker]:
    def register(function: Parker) -> Parker:
        _parkers[name] = function
        return function

    return register


def number_in(ticket: str) -> int | None:
    """For a parker whose ticket holds a number, which has to fit in a database's integer."""
    return int(ticket) if ticket.isdecimal() and len(ticket) < 19 else None


async def decide(hook: Hook) -> Verdict:
    if not _steps_of(hook, deciding=True):
        await _run_later_steps(hook, verdict := Verdict())
        return verdict
    deciding = asyncio.create_task(_run_deciding_steps(hook))
    if (await asyncio.wait([deciding], timeout=DECIDING_S))[0]:
        return await _carry_out(hook, deciding.result())
    _late[ticket := secrets.token_hex(8)] = deciding
    asyncio.get_running_loop().call_later(LATE_S, _late.pop, ticket, None)
    return Verdict(park=(f"{LATE}.{ticket}", LATE_S))


def _steps_of(hook: Hook, *, deciding: bool) -> list[tuple[Stage, Step]]:
    return [each for each in _steps.get((hook.handler, hook.event), ()) if (each[0] < Stage.RECORD) == deciding]


async def _run_deciding_steps(hook: Hook) -> Verdict:
    """One that fails does not keep the others from denying."""
    verdict = Verdict()
    hook.chat = Chat(client=hook.dialect.NAME, session_id=hook.session_id, machine=hook.machine)
    for _, function in _steps_of(hook, deciding=True):
        with _logging_faults():
            if not verdict.is_final and (slow_part := function(hook, verdict)):
                await slow_part()
    return verdict


async def _carry_out(hook: Hook, verdict: Verdict) -> Verdict:
    """Nothing that goes wrong from here on changes what was decided."""

    async def follow() -> None:
        with _logging_faults():
            await _run_later_steps(hook, verdict)

    if verdict.denial:
        _recording.add(task := asyncio.create_task(follow()))
        task.add_done_callback(_recording.discard)
        await asyncio.wait([task], timeout=RECORDING_S)
        return Verdict(verdict.denial)
    if verdict.to_inspect is None:
        await follow()
    return verdict


async def _run_later_steps(hook: Hook, verdict: Verdict) -> None:
    slow_parts = _later_steps(hook, verdict)
    while slow_part := await in_database(next, slow_parts, None):
        await slow_part()


def _later_steps(hook: Hook, verdict: Verdict) -> Iterator[SlowPart]:
    # A background handler can outlive its chat, so only the usual one counts as a sign of life.
    chat = _known_chat(hook) if hook.handler else heartbeat.record(hook, is_denied=bool(verdict.denial))
    if not chat:
        return
    hook.chat = chat
    for record in verdict.to_record:
        with unsynced():  # A renewal or a note of a denial is not worth a wait for the disk.
            record(chat)
    for stage, function in _steps_of(hook, deciding=False):
        is_due = stage == Stage.RECORD or not verdict.denial
        if is_due and verdict.to_inspect is None and (slow_part := function(hook, verdict)):
            yield slow_part


@contextmanager
def _logging_faults() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        logger.warning("A hook's step was cut short: %s", refusal.reason)
    except Exception:
        logger.exception("Error in a step before a tool call")


async def park(hook: Hook, ticket: str, seconds: float) -> Verdict:
    name, _, rest = ticket.partition(".")
    if name == LATE:  # Another process, or one that has just started, decides afresh.
        deciding = _late.pop(rest) if rest in _late else _run_deciding_steps(hook)
        return await _carry_out(hook, await deciding)
    chat = await in_database(_known_chat, hook)
    if not chat or name not in _parkers:
        return Verdict()
    hook.chat = chat
    return await _parkers[name](hook, rest, seconds)


def _known_chat(hook: Hook) -> Chat | None:
    chat = chats.find(hook.dialect.NAME, hook.session_id, hook.machine)
    return chat if chat and not chat.ended_at else None
