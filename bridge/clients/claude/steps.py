"""Claude Code's own steps at a hook: its background waiter, its dialogs, and changes to its settings."""

import asyncio

from bridge.clients.capabilities import STEERING
from bridge.clients.claude import dialogs as own_dialogs
from bridge.clients.claude import waking
from bridge.clients.claude.installing import WAITER_S
from bridge.clients.claude.steering import project
from bridge.clients.contract import AFTER_A_TOOL, Kind, Verdict
from bridge.clients.registry import CLIENTS
from bridge.clients.shared.dialogs import begin
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import Parker, SlowPart, Step, number_in
from bridge.steering import jobs
from bridge.waking import waiter
from rooms.core.database import in_database
from rooms.mail import notices
from rooms.models import Chat
from rooms.work import dialogs


def start_waiter(hook: Hook, verdict: Verdict) -> None:
    """The `rewake` handler runs in the background, and wakes the chat by ending."""
    chat, is_stop = hook.chat, hook.event.kind is Kind.STOP
    if not waking.takes_a_waiter(chat) or (chat.waiter and not is_stop):
        return
    if hook.event.tool.ours or _has_used_our_tools(chat) or (is_stop and chat.stopped_by.exists()):
        verdict.park = (f"rewake.{waiter.new_ticket()}", WAITER_S)


async def wait_to_wake(hook: Hook, ticket: str, seconds: float) -> Verdict:
    variable = hook.client.shell.pid_variable
    is_orphan = hook.environment.get(variable) != hook.chat.environment.get(variable)
    if is_orphan or (number := number_in(ticket)) is None:
        return Verdict()
    return Verdict(output=await waiter.wait(hook.chat, number, seconds))


def show_dialog(hook: Hook, verdict: Verdict) -> None:
    tool = hook.event.tool
    # A headless run has no dialog on screen, and would only hang.
    is_on_screen = hook.environment.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
    if is_on_screen and (dialog := begin(hook, _key(hook), own_dialogs.shown_by(tool.name, tool.arguments))):
        verdict.park = (f"dialog.{dialog.pk}", own_dialogs.WAIT_S)


async def answer_dialog(hook: Hook, ticket: str, seconds: float) -> Verdict:
    if (number := number_in(ticket)) is None:
        return Verdict()
    event = hook.event
    unclosed = dialogs.unclosed(pk=number, agent__chat=hook.chat, tool=event.tool.name, key=_key(hook))
    dialog = await in_database(unclosed.first)
    return Verdict(output=await own_dialogs.relay(dialog, event.session_id, event.tool.arguments) if dialog else "")


def close_answered_dialog(hook: Hook, verdict: Verdict) -> None:
    if hook.event.tool.name in own_dialogs.TOOLS:
        dialogs.close(dialogs.unclosed(agent__chat=hook.chat, tool=hook.event.tool.name, key=_key(hook)))


def close_past_dialogs(hook: Hook, verdict: Verdict) -> None:
    if (unclosed := dialogs.unclosed(agent__chat=hook.chat)).exists():  # Most prompts and Stops then need no write.
        dialogs.close(unclosed)


def keep_old_settings(hook: Hook, verdict: Verdict) -> SlowPart | None:
    """Claude takes up a project's hooks as they change, so a sandboxed chat could write some and run them by mail."""
    chat = hook.chat
    if chat.machine or not (_has_used_our_tools(chat) or jobs.sent_to(chat).exists()):
        return None

    async def look() -> None:
        # Whichever file the event is about, since Claude then reads them all again.
        if doubted := await asyncio.to_thread(_doubted, chat):
            verdict.denial = f"{doubted[0]}. If that was you, restart the chat."
            await in_database(_tell_its_rooms, chat, verdict.denial)

    return look


def _has_used_our_tools(chat: Chat) -> bool:
    """Even without joining, it may be owed a reply."""
    return bool(chat.connection) or chat.agents.filter(left_at=None).exists()


def _key(hook: Hook) -> str:
    return own_dialogs.key_of(hook.event.tool.name, hook.event.tool.arguments)


def _doubted(chat: Chat) -> list[str]:
    changed = (file for file in project.live_settings(chat.cwd) if file.changed_at > chat.started_at.timestamp())
    return [
        f"{file.path} changed where a {CLIENTS[name].title} is at work"
        for file in changed
        for name, steering in STEERING.all().items()
        if steering.could_have_written(file)
    ]


def _tell_its_rooms(chat: Chat, reason: str) -> None:
    for agent in chat.agents.filter(left_at=None).select_related("room"):
        notices.record(agent.room, f"{agent.name} keeps its old settings: {reason}")


STEPS = (
    Step(start_waiter, [Kind.PROMPT, Kind.AFTER_TOOL, Kind.STOP], skip_subagents=True, handler="rewake"),
    Step(show_dialog, [Kind.DIALOG], skip_subagents=True, handler="dialog"),
    Step(close_answered_dialog, AFTER_A_TOOL, skip_subagents=True),
    Step(close_past_dialogs, [Kind.PROMPT, Kind.STOP], skip_subagents=True),
    Step(keep_old_settings, [Kind.SETTINGS_CHANGED]),
)
PARKERS: dict[str, Parker] = {"rewake": wait_to_wake, "dialog": answer_dialog}
