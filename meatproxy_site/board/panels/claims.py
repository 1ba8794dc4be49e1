from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from claims import leases, paths
from claims.models import Claim
from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View
from rooms import limits, pauses


@slot("side", "board/claims.html", order=20)
def claims(view: View) -> Context:
    held = leases.in_rooms(view.rooms)
    rows = [
        (claim, paths.shown(claim.path, paths.start_of(claim.agent))) for claim in held.order_by("pk")[: limits.PAGE]
    ]
    paused = set(pauses.among([claim.agent for claim, _ in rows]))
    return {"rows": rows, "paused": paused, "count": len(rows) if len(rows) < limits.PAGE else held.count()}


@action("claims/<int:claim_id>/free")
def free_claim(request: HttpRequest, claim_id: int) -> None:
    leases.free_for_human(get_object_or_404(Claim, pk=claim_id))
