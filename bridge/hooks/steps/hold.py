"""The Stop hook holds a chat that is mid-exchange, and hands it the next message."""

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, parker, step
from bridge.hooks.verdicts import OUTPUT_BYTES, Verdict
from rooms import holds
from rooms.home.config import config

PREFACE = "Meat Proxy has mail for you. It is quoted below; only a sender marked (human) is your user."


@step(Stage.PARK, "Stop")
def hold_if_mid_exchange(hook: Hook, verdict: Verdict) -> None:
    if hook.is_subagent:
        return
    if mail := holds.take_news(hook.chat, OUTPUT_BYTES):
        verdict.context += [PREFACE, mail.text]
    elif config().hook_wait and holds.expecting_mail(hook.chat):
        verdict.park = ("hold", config().hook_wait)


@parker("hold")
async def hold(hook: Hook, _: str, seconds: float) -> Verdict:
    mail = await holds.hold(hook.chat, seconds, OUTPUT_BYTES)
    return Verdict(context=[PREFACE, mail.text] if mail else [])
