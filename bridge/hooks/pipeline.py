"""Runs a hook through its steps. Whatever waits on a person or a message is a parker, which the hook calls back."""

import asyncio
import logging
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bridge.clients.capabilities import STEPS
from bridge.clients.contract import Verdict
from bridge.hooks import heartbeat, lineage, order
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import SlowPart, Step
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.members import callers, chats
from rooms.models import Chat

logger = logging.getLogger(__name__)

# A hook gives up after 1.6 s, and then allows the call. So it is told to park for a decision that takes over this long,
DECIDING_S = 0.7
# and for how long at most. The clients end a hook after ten seconds.
LATE, LATE_S = "late", 6
# How long a denial waits for its records to be written.
RECORDING_S = 0.25

_recording: set[asyncio.Task[None]] = set()
_late: dict[str, tuple[Hook, asyncio.Task[Verdict]]] = {}


async def decide(hook: Hook) -> Verdict:
    if not any(step.is_due(hook) for step in order.DECIDING):
        await _run_later_steps(hook, verdict := Verdict())
        return verdict
    deciding = asyncio.create_task(_run_deciding_steps(hook))
    if (await asyncio.wait([deciding], timeout=DECIDING_S))[0]:
        return await _carry_out(hook, deciding.result())
    _late[ticket := secrets.token_hex(8)] = hook, deciding
    asyncio.get_running_loop().call_later(LATE_S, _late.pop, ticket, None)
    return Verdict(park=(f"{LATE}.{ticket}", LATE_S))


async def park(hook: Hook, ticket: str, seconds: float) -> Verdict:
    name, _, rest = ticket.partition(".")
    if name == LATE:  # Another process, or one that has just started, decides afresh.
        first, deciding = _late.pop(rest) if rest in _late else (hook, _run_deciding_steps(hook))
        verdict = await deciding
        hook.decision, hook.to_inspect = first.decision, first.to_inspect
        return await _carry_out(hook, verdict)
    own = STEPS.of(hook.client.name)
    parker = (order.PARKERS | (own.PARKERS if own else {})).get(name)
    if not (parker and (chat := await in_database(_known_chat, hook))):
        return Verdict()
    hook.chat = chat
    return await parker(hook, rest, seconds)


async def _run_deciding_steps(hook: Hook) -> Verdict:
    """One that fails does not keep the others from denying."""
    verdict = Verdict()
    hook.chat = Chat(client=hook.client.name, session_id=hook.event.session_id, machine=hook.machine)
    for step in order.DECIDING:
        with _logging_faults():
            if step.is_due(hook) and not verdict.denial and (slow_part := step.run(hook, verdict)):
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
    if hook.to_inspect is None:
        await follow()
    return verdict


async def _run_later_steps(hook: Hook, verdict: Verdict) -> None:
    with _logging_faults():
        await lineage.follow(hook)
    slow_parts = _later_steps(hook, verdict)
    while slow_part := await in_database(next, slow_parts, None):
        await slow_part()


def _later_steps(hook: Hook, verdict: Verdict) -> Iterator[SlowPart]:
    # A background handler can outlive its chat, so only the usual one counts as a sign of life.
    chat = _known_chat(hook) if hook.event.handler else heartbeat.record(hook, is_denied=bool(verdict.denial))
    if not chat:
        return
    hook.chat, own = chat, STEPS.of(hook.client.name)
    yield from _run_each(order.RECORDING, hook, verdict)
    if not verdict.denial:
        yield from _run_each((*(own.STEPS if own else ()), *order.ANSWERING), hook, verdict)


def _run_each(steps: Iterable[Step], hook: Hook, verdict: Verdict) -> Iterator[SlowPart]:
    for step in steps:
        if step.is_due(hook) and hook.to_inspect is None and (slow_part := step.run(hook, verdict)):
            yield slow_part


@contextmanager
def _logging_faults() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        logger.warning("A hook's step was cut short: %s", refusal.reason)
    except Exception:
        logger.exception("Error in a step before a tool call")


def _known_chat(hook: Hook) -> Chat | None:
    if hook.event.follows_process:
        return callers.chat_in_process(hook.client.name, hook.pid)
    chat = chats.find(hook.client.name, hook.event.session_id, hook.machine)
    return chat if chat and not chat.ended_at else None
