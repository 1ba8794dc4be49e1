"""Each kind of trouble, as a need. Chats that have not joined a room are the person's own affair."""

from collections.abc import Callable, Iterator
from functools import partial

from bridge.clients.registry import CLIENTS
from bridge.launching import workers
from rooms.core.database import write
from rooms.home.trouble import TroubleKind
from rooms.mail import notices
from rooms.members import chats, troubles
from rooms.models import Agent, Chat
from rooms.needs.registry import Choice, Command, Need, finds_needs
from rooms.work import dialogs

GO_ON = "Your last turn failed, and the human asks you to try again. Go on with your work."


def _approval(need: Need, chat: Chat) -> Need | None:
    """Meat Proxy never answers it, so there is nothing to press. A dialog that the board shows is a need already."""
    if dialogs.unclosed(agent__chat=chat).exists():
        return None
    worker = workers.running(chat)
    commands = [Command("go to its chat", worker.attach_command)] if worker else []
    return need._replace(body=f"{need.body} Answer it in the chat.", commands=commands)


def _limit(need: Need, chat: Chat) -> Need:
    """It cannot be dismissed, since that would wake the chat."""
    outlook = "It is woken for its mail after the reset." if chat.trouble_until else "No reset is known."
    body = f"{need.body}\n{outlook}"
    return need._replace(body=body, expires_at=chat.trouble_until, choices=_retry(chat, "Try it now"))


def _error(need: Need, chat: Chat) -> Need:
    return need._replace(choices=_retry(chat, "Try again"), dismiss=partial(_forget, chat))


def _died(need: Need, chat: Chat) -> Need:
    resume = CLIENTS[chat.client].resume_command if chat.client in CLIENTS else ()
    commands = [Command("in its folder", [*resume, chat.session_id])] if resume else []
    # Until it has ended, the next look would only find it dead again.
    dismiss = partial(_forget if chat.ended_at else _bury, chat)
    return need._replace(
        body=f"{need.body} Resume it, or give its work to another.", commands=commands, dismiss=dismiss
    )


KINDS: dict[str, Callable[[Need, Chat], Need | None]] = {
    TroubleKind.APPROVAL: _approval,
    TroubleKind.LIMIT: _limit,
    TroubleKind.ERROR: _error,
    TroubleKind.DIED: _died,
}


@finds_needs
def stopped_chats() -> Iterator[Need]:
    """One for each chat, under the first of its names."""
    first_names: dict[Chat, Agent] = {}
    for agent in troubles.stopped().filter(room__archived_at=None):
        if agent.chat:
            first_names.setdefault(agent.chat, agent)
    for chat, agent in first_names.items():
        words, since = troubles.WORDS[chat.trouble], chat.trouble_since or chat.started_at
        identity, text = f"{chat.pk}-{since:%Y%m%d%H%M%S%f}", f"{agent.name} {words}"
        plain = Need(chat.trouble, identity, text, since, agent.room, agent, alert=words, body=chat.trouble_detail)
        if need := KINDS[chat.trouble](plain, chat):
            yield need


def _retry(chat: Chat, label: str) -> list[Choice]:
    def wake(person: str) -> str:
        with write():
            _forget(chat)
            notices.tell(chat, GO_ON, wakes=True)
        return "It is being woken."

    return [Choice(label, wake)] if chat.wake_route else []


def _forget(chat: Chat) -> None:
    with write():
        if same := Chat.objects.filter(pk=chat.pk, trouble_since=chat.trouble_since).first():
            chats.trouble_over(same)


def _bury(chat: Chat) -> None:
    with write():
        if same := Chat.objects.filter(pk=chat.pk, trouble=TroubleKind.DIED).first():
            chats.end(same, Chat.Ending.DIED)
            chats.trouble_over(same)
