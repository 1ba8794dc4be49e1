"""What a chat is told in the middle of a turn."""

from bridge.clients.contract import Kind, Verdict
from bridge.hooks.payloads import Hook
from rooms.home.config import config
from rooms.mail import notices, wakeups
from rooms.work import reminders, reports

# A chat is seldom in more rooms than this, and a hook's output is limited.
MOST_ROOMS = 5


def remind(hook: Hook, verdict: Verdict) -> None:
    """A call that could change a file was made in ignorance of a loss, so it is refused, once, with the news."""
    if verdict.denial or not reminders.is_due(hook.chat):
        return
    is_about_to_write = hook.event.kind is Kind.BEFORE_TOOL and hook.tool_call is not None
    if not (hook.event.takes_context or is_about_to_write):
        return
    losses, reminder = reminders.take(hook.chat)
    if losses and is_about_to_write:
        verdict.denial = "\n".join([*losses, *reminder, "This call was not run. Repeat it if it is still right."])
    else:
        verdict.context += [*losses, *reminder]


def show_notices(hook: Hook, verdict: Verdict) -> None:
    if not hook.event.takes_context:
        return
    due = notices.take(hook.chat)
    # A call of ours may be about to read the mail.
    if not (hook.event.kind is Kind.BEFORE_TOOL and hook.event.tool.ours):
        due += wakeups.notice_mail(hook.chat)
    # The prompt may be the wake-up that says the same.
    verdict.context += [line for line in due if line not in hook.event.prompt]


def keep_for_next_hook(hook: Hook, verdict: Verdict) -> None:
    while verdict.context and not hook.event.takes_context:
        notices.tell(hook.chat, verdict.context.pop(0).removeprefix(notices.SIGNATURE).lstrip())


def remind_to_report(hook: Hook, verdict: Verdict) -> None:
    if "team" in config().tools:
        verdict.context += (
            f'Meat Proxy: keep the work list current with session_update(me="{agent.name}", room="{agent.room.label}") '
            "when your task or status changes."
            for agent in reports.take_reminders(hook.chat)[:MOST_ROOMS]
        )
