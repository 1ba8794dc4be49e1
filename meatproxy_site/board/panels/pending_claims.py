"""What an agent is waiting to claim, which is why it seems to be doing nothing."""

from claims import leases, paths
from meatproxy_site.board.extensions import Context, agent_slot
from rooms.mail import lines
from rooms.models import Agent


@agent_slot("detail", "board/pending_claim.html")
def waiting_for(agents: list[Agent]) -> dict[int, Context]:
    return {
        pending.agent_id: {"wanted": lines.listed((paths.shown(p.path, p.checkout) for p in pending.wanted), 3)}
        for pending in leases.in_line()
    }
