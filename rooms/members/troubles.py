"""Which agents are stopped by their chat's trouble, and the words for it that every door shares."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import F, Q, QuerySet

from rooms import clock
from rooms.home.trouble import TroubleKind
from rooms.models import Agent, Chat

# A death in the evening is still news in the morning.
DEATH_SHOWN_FOR = timedelta(hours=24)
# After the agent's name.
WORDS: dict[str, str] = {
    TroubleKind.APPROVAL: "is waiting for approval",
    TroubleKind.LIMIT: "has hit its usage limit",
    TroubleKind.ERROR: "has stopped on an error",
    TroubleKind.DIED: "has died",
}


def stopped() -> QuerySet[Agent]:
    """The members in trouble, and those who were members until their chat died."""
    died = Q(left_at__gte=F("chat__trouble_since"), left_at__gt=clock.now() - DEATH_SHOWN_FOR)
    in_trouble = Agent.objects.filter(chat__in=Chat.objects.filter(trouble__in=WORDS))
    return in_trouble.filter(Q(left_at=None) | died).select_related("room", "chat").order_by("pk")


def may_be_any_in(room_id: int) -> bool:
    """For what every call asks. It takes a fraction of the time of `stopped`."""
    return Chat.objects.filter(trouble__in=WORDS, agents__room=room_id).exists()


def chat_of(agent: Agent) -> Chat | None:
    """Its chat, if it is one of those."""
    chat, left_at = agent.chat, agent.left_at
    if not (chat and chat.trouble and chat.trouble_since):
        return None
    return chat if not left_at or max(chat.trouble_since, clock.now() - DEATH_SHOWN_FOR) <= left_at else None


def words_for(chat: Chat) -> str:
    """With a limit's reset in both forms, since a model has no clock and a transcript is read later."""
    if not (until := chat.trouble_until):
        return WORDS[chat.trouble]
    left = until - clock.now()
    day = f"{until:%a} " if left > timedelta(hours=12) else ""
    return f"{WORDS[chat.trouble]}, which resets in {clock.brief(left)} ({day}{until:%H:%M} UTC)"


def told_of(agents: Iterable[Agent]) -> list[str]:
    """For a person who has written to them: a sentence for each one that has stopped."""
    return [f"{agent.name} {words_for(chat)}." for agent in agents if (chat := chat_of(agent))]


def usage_of(chat: Chat) -> str:
    """Such as `context 51k of 258k, plan 42%`. Empty if the client has said nothing."""
    tokens, window, plan = (chat.usage.get(name) for name in ("context_tokens", "context_window", "plan_percent"))
    context = tokens and f"context {_short(tokens)}{f' of {_short(window)}' if window else ''}"
    return ", ".join(filter(None, (context, "" if plan is None else f"plan {plan}%")))


def _short(tokens: int) -> str:
    return f"{tokens / 1000:.0f}k" if tokens >= 1000 else str(tokens)
