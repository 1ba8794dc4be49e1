from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from rooms import pauses


@step(Stage.RECORD, "PreToolUse")
def stop_if_paused(hook: Hook, verdict: Verdict) -> None:
    if pause := pauses.of_chat(hook.chat):
        verdict.denial = f"Meat Proxy: {pauses.explanation(pause)}"
