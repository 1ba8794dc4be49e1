"""Requests for a secret, a draft or a confirmation. The board can deny any and answer a draft, but approve nothing."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board.extensions import Context, action, ending, slot
from meatproxy_site.board.view import View
from rooms import clock
from secrets_gate import requests
from secrets_gate.models import SecretRequest

Status = SecretRequest.Status

RECENT = 5  # The admin has the rest.
QUIET_ENDS = (Status.CANCELLED, Status.DENIED, Status.WITHDRAWN, Status.EXPIRED)


@ending("requests/<int:request_id>")
def of_request(request: HttpRequest, request_id: int) -> str:
    asked = get_object_or_404(SecretRequest, pk=request_id)
    how = "expired" if asked.status == Status.EXPIRED else "ended"
    return f"This request has {how}: {asked.get_status_display()}."


@slot("side", "board/secret_requests.html", order=40)
def recent_requests(view: View) -> Context | None:
    since = clock.now() - requests.KEPT
    newest = SecretRequest.objects.defer("output").order_by("-pk")[:RECENT]
    rows = [(each, _tone(each)) for each in newest if each.is_open or each.created_at > since]
    return {"rows": rows, "links": view.may("secrets_gate.view_secretrequest")} if rows else None


def _tone(asked: SecretRequest) -> str:
    if asked.is_open:
        return "warn" if asked.is_unanswered else "accent"
    if asked.status in QUIET_ENDS:
        return ""
    return "ok" if asked.status in (Status.RAN, Status.ANSWERED, Status.ALLOWED) and not asked.exit_code else "danger"


@action("requests/<int:request_id>/deny")
def deny_request(request: HttpRequest, request_id: int) -> None:
    requests.deny(request_id)


@action("requests/<int:request_id>/answer")
def answer_draft(request: HttpRequest, request_id: int) -> None:
    requests.answer_draft(request_id, request.POST.get("text", ""))
