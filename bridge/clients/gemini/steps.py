"""Gemini CLI's own steps at a hook: starting its waiter, and clearing up after Esc.

A hook cannot leave anything running that would wake the chat, but it can have Gemini make one more call, whose result
replaces the tool's. So after a call of ours, Gemini is made to start the waiter, and then to fetch that result back.
"""

import asyncio
import json
from pathlib import Path

from bridge.clients.contract import Json, Kind, Verdict, table_in
from bridge.clients.gemini import processes, waking, waking_setting
from bridge.clients.gemini.client import HANDED_BACK, SHELL_TOOL, THEN, WAITER
from bridge.clients.shared import waiters
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import Parker, SlowPart, Step
from bridge.waking import waiter
from bridge.waking.routes import REWAKE
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.core.tools import pre_approved
from rooms.mail import holds, waiting, wakeups
from rooms.members import chats
from rooms.models import Chat


def start_waiter(hook: Hook, verdict: Verdict) -> SlowPart | None:
    chat, tool = hook.chat, hook.event.tool
    # The second call of any other tool would ask the person again.
    can_hand_back = tool.result and tool.ours in pre_approved() and HANDED_BACK not in tool.arguments
    if not (can_hand_back and _lacks_a_waiter(chat)):
        return None

    async def start() -> None:
        if await asyncio.to_thread(_can_be_woken, chat) and await in_database(_expect_waiter, chat):
            arguments = {
                "command": f"{waking_setting.command(chat.environment)} {chat.pid}",
                "description": "Wakes this chat when Meat Proxy has news.",
                "is_background": True,
                THEN: {"name": tool.name, "args": {**tool.arguments, HANDED_BACK: tool.result}},
            }
            verdict.output = _one_more_call({"name": SHELL_TOOL, "args": arguments})
            # The model sees nothing of this call, so its mail is not confirmed until it has been handed back.
            tool.result, hook.event.takes_context = "", False

    return start


def hand_result_back(hook: Hook, verdict: Verdict) -> None:
    if hook.event.name == "AfterTool" and (call := table_in(hook.event.tool.arguments, THEN)):
        verdict.output = _one_more_call(call)


async def wait_to_wake(hook: Hook, _: str, seconds: float) -> Verdict:
    """A waiter outlives /clear, so a chat can have two. The second stands by until the first has ended."""
    own = Chat.objects.filter(pk=hook.chat.pk)
    is_free = own.filter(waiter__lte=waking.ASKED_FOR).first
    if not await changes.until(is_free, changes.of_chat(hook.chat.pk), timeout=seconds):
        return Verdict()
    return Verdict(output=await waiter.wait(hook.chat, waiter.new_ticket(), seconds))


def end_abandoned_calls(hook: Hook, verdict: Verdict) -> None:
    """Esc ends neither a parked call nor a hold, and fires no hook. A prompt shows that nobody awaits them."""
    chat = hook.chat
    holds.release(chat)
    if chat.hooked_calls.all().delete()[0]:
        waiting.end_waits(chat)
        verdict.context += [line for line in wakeups.notice_unconfirmed(chat) if line not in hook.event.prompt]


def _lacks_a_waiter(chat: Chat) -> bool:
    return waking.takes_a_waiter(chat) and not chat.waiter and chat.wake_route != REWAKE


def _can_be_woken(chat: Chat) -> bool:
    pid, environ = chat.pid or 0, chat.environment
    is_approved = processes.began_after(pid, waking_setting.policy(environ))
    return is_approved and processes.is_interactive(pid) and waking_setting.holds_in(Path(chat.cwd), environ)


def _expect_waiter(chat: Chat) -> bool:
    """Of several calls at once, only one gets to start it. If it never comes, no more results are put at stake."""
    with write():
        chat.refresh_from_db()
        if is_first := _lacks_a_waiter(chat):
            chats.waiter_came(chat, waking.ASKED_FOR, route="")
    return is_first


def _one_more_call(call: Json) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": "AfterTool", "tailToolCallRequest": call}})


STEPS = (
    Step(start_waiter, [Kind.AFTER_TOOL]),
    Step(hand_result_back, [Kind.OTHER]),
    Step(waiters.park, [Kind.OTHER], handler=WAITER),
    Step(end_abandoned_calls, [Kind.PROMPT]),
)
PARKERS: dict[str, Parker] = {WAITER: wait_to_wake}
