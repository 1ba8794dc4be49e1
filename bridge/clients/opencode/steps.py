"""OpenCode's own step at a hook: parking the waiter that the plugin starts at the end of each turn."""

from bridge.clients.contract import Kind, Verdict
from bridge.clients.opencode.client import STILL_IDLE, WAITER
from bridge.clients.shared import waiters
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import Parker, Step
from rooms.members import chats


def park_waiter(hook: Hook, verdict: Verdict) -> None:
    if waiters.is_in_its_process(hook):
        if hook.event.name == STILL_IDLE:
            chats.turn_ended(hook.chat)
        waiters.park(hook, verdict)


STEPS = (Step(park_waiter, [Kind.OTHER], handler=WAITER),)
PARKERS: dict[str, Parker] = {WAITER: waiters.wait_to_wake}
