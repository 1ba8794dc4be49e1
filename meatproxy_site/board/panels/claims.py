from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from claims import leases, paths
from claims.models import Claim
from meatproxy_site.board.extensions import Context, action, agent_slot, slot
from meatproxy_site.board.view import View
from rooms.mail import lines
from rooms.models import Agent

# In brief, as many as fit beside the transcript. Else enough that each can be freed, in any team.
SHOWN, SHOWN_IN_BRIEF = 500, 15


@slot("side", "board/claims.html", order=20)
def claims(view: View) -> Context:
    held = leases.in_rooms(view.rooms)
    brief = view.is_brief("claims")
    most = SHOWN_IN_BRIEF if brief else SHOWN
    rows = [(claim, paths.shown(claim.path, paths.start_of(claim.agent))) for claim in held.order_by("pk")[:most]]
    paused = {claim.agent for claim, _ in rows if view.is_paused(claim.agent)}
    count = len(rows) if len(rows) < most else held.count()
    return {"rows": rows, "paused": paused, "count": count, "more": count - len(rows), "brief": brief}


@action("claims/<int:claim_id>/free")
def free_claim(request: HttpRequest, claim_id: int) -> None:
    leases.free_for_human(get_object_or_404(Claim, pk=claim_id))


@agent_slot("detail", "board/pending_claim.html")
def waiting_for(agents: list[Agent]) -> dict[int, Context]:
    """What an agent is waiting to claim, which is why it seems to be doing nothing."""
    return {
        pending.agent_id: {"wanted": lines.listed((paths.shown(p.path, p.checkout) for p in pending.wanted), 3)}
        for pending in leases.in_line()
    }
