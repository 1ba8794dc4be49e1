"""What a hook shows of the person's doing: a prompt that they typed, or a call that their Pause stopped."""

from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.transcripts import prompts
from rooms.mail import cap
from rooms.work import pausing


def lift_cap_if_typed(hook: Hook, verdict: Verdict) -> None:
    if prompts.is_typed(hook.event.prompt):
        cap.person_typed(hook.chat)


def note_if_paused(hook: Hook, verdict: Verdict) -> None:
    if verdict.denial and not hook.decision:  # A pause denies a call before the claims are looked at.
        pausing.note_stopped(hook.chat)
