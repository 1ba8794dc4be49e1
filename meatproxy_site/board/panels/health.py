"""What each agent's client says of it: the tool that it is running, a limit's reset, and its usage."""

from meatproxy_site.board.extensions import Context, agent_slot
from rooms.members import troubles
from rooms.models import Agent


@agent_slot("detail", "board/health.html", order=5)
def health(agents: list[Agent]) -> dict[int, Context]:
    chats = {agent.pk: agent.chat for agent in agents if agent.chat and agent.is_member}
    return {
        agent_id: {"chat": chat}
        for agent_id, chat in chats.items()
        if chat.running_tool or chat.trouble_until or troubles.usage_of(chat)
    }
