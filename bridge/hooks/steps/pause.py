from functools import partial

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from rooms.core.database import in_reader
from rooms.members import chats, pauses


@step(Stage.HALT, "PreToolUse")
def stop_if_paused(hook: Hook, verdict: Verdict) -> SlowPart:
    return partial(in_reader, _deny_if_paused, hook, verdict)


def _deny_if_paused(hook: Hook, verdict: Verdict) -> None:
    chat = chats.find(hook.dialect.NAME, hook.session_id, hook.machine) if pauses.in_force() else None
    if chat and (pause := pauses.of_chat(chat)):
        verdict.denial = f"Meat Proxy: {pauses.explanation(pause)}"
