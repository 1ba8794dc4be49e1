"""Who takes part in an exchange, and whose DONE closes it. In a team, a worker's DONE ends its own part alone."""

from collections.abc import Sequence

from rooms.models import Agent, Delivery, Exchange, Message

# Either of two agents may close their exchange, since nobody else is cut short.
PAIR = 2


def parties(exchange: Exchange) -> set[int]:
    """The ids of the agents that wrote or were written to by an agent, here or in the exchanges that it continues."""
    said = Message.objects.filter(exchange=exchange, kind__in=Message.TALK, sender__isnull=False)
    readers = Delivery.objects.filter(message__in=said).values_list("agent_id", flat=True)
    return {*exchange.earlier_parties, *said.values_list("sender_id", flat=True), *readers}


def may_close(exchange: Exchange, sender: Agent, recipients: Sequence[Agent]) -> bool:
    """Its opener may, or either of a pair. Without an opener, so may the last one at work."""
    if exchange.opener_id == sender.pk:
        return True
    others = (parties(exchange) | {agent.pk for agent in recipients}) - {sender.pk}
    if len(others) < PAIR:
        return True
    at_work = Agent.objects.filter(pk__in=others.difference(exchange.parts_ended), left_at=None)
    return not (closer(exchange) or at_work.exists())


def closer(exchange: Exchange) -> Agent | None:
    """Its opener, while that is still in the room."""
    return exchange.opener if exchange.opener and exchange.opener.is_member else None


def is_taken_up(lapsed: Exchange, sender: Agent, recipients: Sequence[Agent]) -> bool:
    """Work can take longer than an exchange may be silent. The worker that then speaks does not become the lead."""
    lead = closer(lapsed)
    if not lead or lead == sender or sender.pk not in (team := parties(lapsed)):
        return False
    is_still_at_it = lead.is_active and sender.pk not in lapsed.parts_ended
    return lead in recipients or (is_still_at_it and any(agent.pk in team for agent in recipients))


def is_under_way(last: Exchange, addressed: list[int]) -> bool:
    """Whether a person who writes to these agents carries on its work, or sets new work."""
    if last.is_open:
        return bool(last.opener_id) or len(last.earlier_parties) >= len(addressed)
    return closer(last) is not None and not parties(last).isdisjoint(addressed)
