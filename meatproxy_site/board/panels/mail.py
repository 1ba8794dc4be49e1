"""The human's own messages, and mail that nobody hears."""

import json
from hashlib import sha256

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import action
from rooms.home import limits
from rooms.mail import lines, messages, unheard
from rooms.mail.drafts import Draft
from rooms.members import directory, troubles
from rooms.models import Agent


@action("send")
def send(request: HttpRequest) -> str | None:
    draft_id, room, to, text = (request.POST.get(name, "") for name in ("draft", "room", "to", "text"))
    # A draft that was changed since it was last sent is another message.
    key = draft_id and sha256(json.dumps([draft_id, room, to, text]).encode()).hexdigest()
    draft = Draft(text.replace("\r\n", "\n"), to, key=key)
    posted = messages.post_as_human(sign_in.name_as_typed(request), directory.existing(room), draft)
    if not (audience := posted.audience):
        return f"That had been posted already, as #{posted.message.pk}."
    if audience.full:
        return f"Posted, but left out with a full inbox: {lines.listed(agent.name for agent in audience.full)}."
    if stopped := troubles.told_of(audience.agents):
        return f"Posted, but {' '.join(stopped)}"
    if not any(agent.is_active for agent in audience.agents):
        who = f"{audience.name} is not" if audience.name and audience.agents else "no agent is"
        return f"Posted, but {who} active in {posted.message.room.label} just now."
    return None


@action("agents/<int:agent_id>/dismiss-mail/<int:up_to>")
def dismiss_mail(request: HttpRequest, agent_id: int, up_to: int) -> None:
    unheard.dismiss(get_object_or_404(Agent, pk=agent_id), min(up_to, limits.MAX_ID))
