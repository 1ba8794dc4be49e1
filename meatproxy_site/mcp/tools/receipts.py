"""message_ack and message_status."""

from meatproxy_site.mcp.tools import Answer, as_caller
from rooms.core.tools import READS, WRITES, tool
from rooms.home import limits
from rooms.members import presence
from rooms.members.callers import Caller
from rooms.models import Delivery
from rooms.work import receipts


@tool("team", WRITES)
async def message_ack(id: int, me: str = "") -> Answer:
    """Tell the sender that you have a message, using no turn."""
    delivery = await as_caller(receipts.acknowledge, me, id)
    return Answer(f"Message #{id} is marked {delivery.state}.", {"id": id, "state": delivery.state})


@tool("team", READS)
async def message_status(id: int, me: str = "") -> Answer:
    """What became of a message. Only an ack or a reply shows that it was read."""

    def read(caller: Caller) -> Answer:
        message = receipts.own_message(caller, me, id)
        replies = receipts.replies_to(message)
        deliveries = list(message.deliveries.select_related("agent__chat").order_by("pk"))
        rows = [_row(delivery, replies.get(delivery.agent_id)) for delivery in deliveries[: limits.PAGE]]
        if len(deliveries) > len(rows):
            rows.append(f"And {len(deliveries) - len(rows)} more recipients.")
        if None in replies:
            rows.append(f"The human replied in #{replies[None]}.")
        recipients = [
            {"name": delivery.agent.name, "state": delivery.status, "reply_id": replies.get(delivery.agent_id)}
            for delivery in deliveries
        ]
        head = f"Message #{id} from {message.sender_name} to {message.recipient_name or 'everyone'}:"
        text = "\n".join([head, *(rows or ["It is in the transcript, and in no agent's inbox."])])
        return Answer(text, {"id": id, "recipients": recipients, "reply_id": min(replies.values(), default=None)})

    return await as_caller(read)


def _row(delivery: Delivery, reply_id: int | None) -> str:
    row = f"{delivery.agent.name}: {delivery.status}"
    if delivery.status == Delivery.State.QUEUED and presence.of(delivery.agent) not in presence.REACHABLE:
        return f"{row}, and nobody is listening"
    return f"{row} in #{reply_id}" if reply_id else row
