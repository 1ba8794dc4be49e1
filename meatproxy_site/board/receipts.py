"""A message's delivery state in a word or two, which for a message to everyone opens to show each agent's."""

from collections import Counter, defaultdict
from collections.abc import Collection

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from rooms.models import Delivery

State = Delivery.State
# The least advanced first: it gives the receipt its colour.
ORDER = (State.EXPIRED, State.UNKNOWN, State.QUEUED, State.SUBMITTED, State.ACKNOWLEDGED, State.REPLIED)


def of(message_ids: Collection[int]) -> dict[int, SafeString]:
    states: defaultdict[int, dict[str, str]] = defaultdict(dict)
    broadcasts = set()
    deliveries = Delivery.objects.filter(message__in=message_ids).select_related("message", "agent")
    needed = "state", "message__expires_at", "message__recipient_name", "agent__name"
    for delivery in deliveries.only(*needed).order_by("agent__key"):
        states[delivery.message_id][delivery.agent.name] = delivery.status
        if not delivery.message.recipient_name:
            broadcasts.add(delivery.message_id)
    return {pk: _summary(states[pk], is_broadcast=pk in broadcasts) for pk in message_ids}


def _summary(by_agent: dict[str, str], *, is_broadcast: bool) -> SafeString:
    counts = Counter(by_agent.values())
    present = [state.value for state in ORDER if state in counts]
    if not present:
        return SafeString()
    words = present[0] if len(present) == 1 else ", ".join(f"{counts[state]} {state}" for state in present)
    if not is_broadcast:
        return format_html('<span class="{}">{}</span>', present[0], words)
    each = format_html_join("", '<li>{0}: <span class="{1}">{1}</span></li>', by_agent.items())
    return format_html('<details><summary class="{}">{}</summary><ul>{}</ul></details>', present[0], words, each)
