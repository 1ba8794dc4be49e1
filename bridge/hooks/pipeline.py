"""Runs a hook through its steps. Whatever waits on a person or a message is a parker, which the hook calls back."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from enum import IntEnum
from operator import itemgetter
from typing import TypeVar

from bridge.hooks import heartbeat
from bridge.hooks.payloads import Hook
from bridge.hooks.verdicts import Verdict
from rooms import chats
from rooms.database import in_database
from rooms.models import Chat

# A step that must read the disk or run git returns that part, to be awaited off the database's thread.
SlowPart = Callable[[], Awaitable[None]]
Step = Callable[[Hook, Verdict], SlowPart | None]
AnyStep = TypeVar("AnyStep", bound=Step)
# Takes the hook, what follows the first dot of its ticket, and the seconds left.
Parker = Callable[[Hook, str, float], Awaitable[Verdict]]


class Stage(IntEnum):
    RECORD = 1
    DENY = 2
    TELL = 3
    PARK = 4


_steps: defaultdict[tuple[str, str], list[tuple[Stage, Step]]] = defaultdict(list)
_parkers: dict[str, Parker] = {}


def step(stage: Stage, *events: str, handler: str = "") -> Callable[[AnyStep], AnyStep]:
    """Run the function at these events, on the database's thread."""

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
    verdict = Verdict()
    slow_parts = _run_steps(hook, verdict)
    while slow_part := await in_database(lambda: next(slow_parts, None)):
        await slow_part()
    return verdict


def _run_steps(hook: Hook, verdict: Verdict) -> Iterator[SlowPart]:
    # A background handler can outlive its chat, so only the usual one counts as a sign of life.
    chat = _known_chat(hook) if hook.handler else heartbeat.record(hook)
    if chat:
        hook.chat = chat
        for _, function in _steps.get((hook.handler, hook.event), ()):
            if not verdict.is_final and (slow_part := function(hook, verdict)):
                yield slow_part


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
