from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from claims import leases, paths
from claims.models import Claim
from meatproxy_site.board import overview
from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View

# In brief, as many as fit beside the transcript. Else enough that each can be freed, in any team.
SHOWN, SHOWN_IN_BRIEF = 500, 15


@slot("side", "board/claims.html", order=20)
def claims(view: View) -> Context:
    held = leases.in_rooms(view.rooms)
    brief = overview.is_brief(view, "claims")
    most = SHOWN_IN_BRIEF if brief else SHOWN
    rows = [(claim, paths.shown(claim.path, paths.start_of(claim.agent))) for claim in held.order_by("pk")[:most]]
    paused = {claim.agent for claim, _ in rows if view.is_paused(claim.agent)}
    count = len(rows) if len(rows) < most else held.count()
    return {"rows": rows, "paused": paused, "count": count, "more": count - len(rows), "brief": brief}


@action("claims/<int:claim_id>/free")
def free_claim(request: HttpRequest, claim_id: int) -> None:
    leases.free_for_human(get_object_or_404(Claim, pk=claim_id))
