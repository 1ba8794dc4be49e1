"""What a hook says of its chat's trouble: that it has begun, or that the chat has moved on."""

from bridge.clients.contract import AFTER_A_TOOL, Event, Kind
from rooms.home.trouble import Trouble, TroubleKind
from rooms.members import chats
from rooms.models import Chat

# Before the tool's name in a prompt's `cause`.
OWN, SUBAGENTS = "own:", "subagent:"


def report(event: Event, chat: Chat) -> None:
    if chat.ended_at:
        return
    if event.usage and not event.is_subagent:
        chats.used(chat, event.usage)
    if trouble := _shown_by(event):
        if chat.trouble != TroubleKind.DIED:  # Its last turn may run on without a window.
            chats.in_trouble(chat, trouble)
    elif chat.trouble and _ends_it(event, chat):
        chats.trouble_over(chat)


def _shown_by(event: Event) -> Trouble | None:
    if event.kind is Kind.APPROVAL_ASKED:
        # Not the call's arguments, which are the model's words and may hold a secret.
        tool = event.tool.ours or event.tool.name or "a tool"
        return Trouble(TroubleKind.APPROVAL, f"A prompt about {tool} is on its screen.", cause=_call(event))
    if event.is_subagent:  # Its parent hears of the failure, and goes on.
        return None
    if event.kind is Kind.TURN_FAILED:
        return event.trouble or Trouble(TroubleKind.ERROR, "Its client gave no reason.")
    return event.trouble


def _ends_it(event: Event, chat: Chat) -> bool:
    if not event.is_subagent and event.kind in (Kind.CHAT_STARTED, Kind.PROMPT):
        return True
    if chat.trouble == TroubleKind.APPROVAL:
        return _closes_prompt(event, chat.trouble_cause)
    model_answered = event.kind in (Kind.BEFORE_TOOL, Kind.STOP) and not event.is_subagent
    return model_answered and chat.trouble != TroubleKind.DIED


def _closes_prompt(event: Event, cause: str) -> bool:
    """Subagents work on behind a prompt, and so do calls that were made at the same time as the one in question."""
    if event.kind is Kind.APPROVAL_ANSWERED:
        return True
    if event.is_subagent != cause.startswith(SUBAGENTS):
        return False
    if event.kind in AFTER_A_TOOL:
        return cause in ("", OWN, _call(event))
    return event.kind in (Kind.BEFORE_TOOL, Kind.STOP)


def _call(event: Event) -> str:
    return (SUBAGENTS if event.is_subagent else OWN) + event.tool.name
