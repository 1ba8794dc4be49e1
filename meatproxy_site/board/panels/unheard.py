from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board.extensions import Need, action, need_source
from rooms.home import limits
from rooms.mail import unheard
from rooms.members import presence
from rooms.models import Agent

TITLES = {presence.Presence.EXPECTED: "has not joined", presence.Presence.LEFT: "has left"}


@need_source
def mail_that_nobody_hears() -> list[Need]:
    return [
        Need(
            key=f"unheard-{mail.agent.pk}-{mail.first_id}",
            title=f"{mail.agent.name} {TITLES.get(presence.of(mail.agent), 'is not listening')}",
            since=mail.since,
            room=mail.agent.room,
            template="board/unheard.html",
            context={"mail": mail},
            icon="mail",
            expires_at=mail.expires_at,
        )
        for mail in unheard.find()
    ]


@action("agents/<int:agent_id>/dismiss-mail/<int:up_to>")
def dismiss_mail(request: HttpRequest, agent_id: int, up_to: int) -> None:
    unheard.dismiss(get_object_or_404(Agent, pk=agent_id), min(up_to, limits.MAX_ID))
