"""Runs a hook through its steps. Whatever waits on a person or a message is a parker, which the hook calls back."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from enum import IntEnum
from functools import partial
from operator import itemgetter
from typing import TypeVar

from django.db import connection

from bridge.hooks import heartbeat
from bridge.hooks.payloads import Hook
from bridge.hooks.verdicts import Verdict
from rooms import chats
from rooms.database import in_database, in_reader
from rooms.models import Chat
from rooms.refused import Refused

logger = logging.getLogger(__name__)

# How long a denial waits for its records to be written. The hook gives up after 1.6 s, and then allows the call.
RECORDING_S = 0.25

# A step that must read the disk or run git returns that part, to be awaited off the database's thread.
SlowPart = Callable[[], Awaitable[None]]
Step = Callable[[Hook, Verdict], SlowPart | None]
AnyStep = TypeVar("AnyStep", bound=Step)
# Takes the hook, what follows the first dot of its ticket, and the seconds left.
Parker = Callable[[Hook, str, float], Awaitable[Verdict]]


class Stage(IntEnum):
    """Deciding comes first and only reads, so that a full disk or a locked database cannot keep a denial back.

    Until RECORD, a step runs on the reader's thread, and `hook.chat` holds no more than the chat's identity.
    """

    HALT = 1
    DENY = 2
    RECORD = 3
    TELL = 4
    PARK = 5


_steps: defaultdict[tuple[str, str], list[tuple[Stage, Step]]] = defaultdict(list)
_parkers: dict[str, Parker] = {}
_recording: set[asyncio.Task[None]] = set()


def step(stage: Stage, *events: str, handler: str = "") -> Callable[[AnyStep], AnyStep]:
    """Run the function at these events, on a thread that may use the database."""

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
    verdict, steps = Verdict(), _steps.get((hook.handler, hook.event), [])
    if deciding := [function for stage, function in steps if stage < Stage.RECORD]:
        hook.chat = Chat(runtime=hook.dialect.NAME, session_id=hook.session_id, machine=hook.machine)
        await _run(in_reader, _deciding_steps(deciding, hook, verdict))
    if verdict.to_inspect is not None:
        return verdict
    later_steps = partial(_run, in_database, _later_steps(steps, hook, verdict))
    if not verdict.denial:
        await (_logging_faults(later_steps) if deciding else later_steps())
        return verdict
    denied = Verdict(verdict.denial)
    _recording.add(task := asyncio.create_task(_logging_faults(later_steps)))
    task.add_done_callback(_recording.discard)
    await asyncio.wait([task], timeout=RECORDING_S)
    return denied


async def _run(on_thread: Callable[..., Awaitable[SlowPart | None]], slow_parts: Iterator[SlowPart]) -> None:
    while slow_part := await on_thread(next, slow_parts, None):
        await slow_part()


def _deciding_steps(functions: list[Step], hook: Hook, verdict: Verdict) -> Iterator[SlowPart]:
    """One that fails does not keep the others from denying."""
    for function in functions:
        try:
            if not verdict.is_final and (slow_part := function(hook, verdict)):
                yield partial(_logging_faults, slow_part)
        except Exception:
            logger.exception("Error in a step before a tool call")
            connection.close()  # If it was the database's, the next step starts from a fresh one.


def _later_steps(steps: list[tuple[Stage, Step]], hook: Hook, verdict: Verdict) -> Iterator[SlowPart]:
    # A background handler can outlive its chat, so only the usual one counts as a sign of life.
    chat = _known_chat(hook) if hook.handler else heartbeat.record(hook, is_denied=bool(verdict.denial))
    if not chat:
        return
    hook.chat = chat
    for record in verdict.to_record:
        record(chat)
    for stage, function in steps:
        is_due = stage == Stage.RECORD if verdict.denial else stage >= Stage.RECORD
        if is_due and verdict.to_inspect is None and (slow_part := function(hook, verdict)):
            yield slow_part


async def _logging_faults(work: SlowPart) -> None:
    try:
        await work()
    except Refused as refusal:
        logger.warning("A hook's step was cut short: %s", refusal.reason)
    except Exception:
        logger.exception("Error in a step before a tool call")


async def park(hook: Hook, ticket: str, seconds: float) -> Verdict:
    name, _, rest = ticket.partition(".")
    chat = await in_database(_known_chat, hook)
    if not chat or name not in _parkers:
        return Verdict()
    hook.chat = chat
    return await _parkers[name](hook, rest, seconds)


def _known_chat(hook: Hook) -> Chat | None:
    chat = chats.find(hook.dialect.NAME, hook.session_id, hook.machine)
    return chat if chat and not chat.ended_at else None
