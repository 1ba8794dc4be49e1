"""OpenCode's own step at a hook: parking the waiter that the plugin starts at the end of each turn."""

from bridge.clients.contract import Kind, Verdict
from bridge.clients.opencode.client import STILL_IDLE, WAITER
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import Parker, Step, number_in
from bridge.waking import waiter
from rooms.members import chats

# The plugin then starts another.
WAITER_S = 3600


def park_waiter(hook: Hook, verdict: Verdict) -> None:
    if _is_its_process(hook):
        if hook.event.name == STILL_IDLE:
            chats.turn_ended(hook.chat)
        verdict.park = (f"{WAITER}.{waiter.new_ticket()}", WAITER_S)


async def wait_to_wake(hook: Hook, ticket: str, seconds: float) -> Verdict:
    if (number := number_in(ticket)) is None or not _is_its_process(hook):
        return Verdict()
    return Verdict(output=await waiter.wait(hook.chat, number, seconds))


def _is_its_process(hook: Hook) -> bool:
    """The chat may have been opened in another since."""
    return hook.pid in (None, hook.chat.pid)


STEPS = (Step(park_waiter, [Kind.OTHER], handler=WAITER),)
PARKERS: dict[str, Parker] = {WAITER: wait_to_wake}
