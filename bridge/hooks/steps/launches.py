"""A launched chat joins its room."""

from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.launching import arrival
from rooms.mail.notices import SIGNATURE


def admit_worker(hook: Hook, verdict: Verdict) -> None:
    if introduction := arrival.admit_if_worker(hook.chat, hook.event.prompt):
        verdict.context.append(f"{SIGNATURE} {introduction}")
