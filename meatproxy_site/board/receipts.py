"""A message's delivery state, in a word or two."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.utils.html import format_html
from django.utils.safestring import SafeString

from rooms import lines
from rooms.models import Delivery

State = Delivery.State
# The least advanced first: it gives the receipt its colour.
ORDER = (State.EXPIRED, State.UNKNOWN, State.QUEUED, State.SUBMITTED, State.ACKNOWLEDGED, State.REPLIED)


def of(message_ids: Collection[int]) -> dict[int, SafeString]:
    states: defaultdict[int, dict[str, str]] = defaultdict(dict)
    deliveries = Delivery.objects.filter(message__in=message_ids).select_related("message", "agent")
    for delivery in deliveries.only("state", "message__expires_at", "agent__name").order_by("agent__key"):
        states[delivery.message_id][delivery.agent.name] = delivery.status
    return {message_id: _summary(states[message_id]) for message_id in message_ids}


def _summary(by_agent: dict[str, str]) -> SafeString:
    counts = Counter(by_agent.values())
    present = [state.value for state in ORDER if state in counts]
    if not present:
        return SafeString()
    words = present[0] if len(present) == 1 else ", ".join(f"{counts[state]} {state}" for state in present)
    detail = lines.listed((f"{name}: {state}" for name, state in by_agent.items()), 20)
    return format_html('<span class="{}" title="{}">{}</span>', present[0], detail, words)
