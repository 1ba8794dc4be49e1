"""For a client that only a waiter can wake (`bridge/waking/waiter.py`), and that starts another when one ends."""

from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import number_in
from bridge.troubles.conditions import Record
from bridge.waking import waiter
from bridge.waking.routes import REWAKE, Sighting
from rooms.models import Chat

# So that one whose client has gone unnoticed does not wait for ever.
WAITER_S = 3600


def park(hook: Hook, verdict: Verdict) -> None:
    verdict.park = (f"{hook.event.handler}.{waiter.new_ticket()}", WAITER_S)


async def wait_to_wake(hook: Hook, ticket: str, seconds: float) -> Verdict:
    if (number := number_in(ticket)) is None or not is_in_its_process(hook):
        return Verdict()
    return Verdict(output=await waiter.wait(hook.chat, number, seconds))


def is_in_its_process(hook: Hook) -> bool:
    """The chat may have been opened in another since."""
    return hook.pid in (None, hook.chat.pid)


def sighting(chat: Chat, record: Record) -> Sighting:
    """By its transcript, for a client whose hooks do not report Esc."""
    # A held chat has answered too, and has no waiter.
    if chat.wake_route != REWAKE or not record.at or record.at < (chat.prompted_at or chat.started_at):
        return Sighting()
    return Sighting(idle=not record.is_mid_turn, interrupted_at=record.at if record.was_interrupted else None)
