import json
from hashlib import sha256

from django.http import HttpRequest

from meatproxy_site.board import person
from meatproxy_site.board.extensions import action
from rooms.mail import lines, messages
from rooms.mail.drafts import Draft
from rooms.members import directory


@action("send")
def send(request: HttpRequest) -> str | None:
    draft_id, room, to, text = (request.POST.get(name, "") for name in ("draft", "room", "to", "text"))
    # A draft that was changed since it was last sent is another message.
    key = draft_id and sha256(json.dumps([draft_id, room, to, text]).encode()).hexdigest()
    draft = Draft(text.replace("\r\n", "\n"), to, key=key)
    posted = messages.post_as_human(person.name_as_typed(request), directory.existing(room), draft)
    if not (audience := posted.audience):
        return f"That had been posted already, as #{posted.message.pk}."
    if audience.full:
        return f"Posted, but left out with a full inbox: {lines.listed(agent.name for agent in audience.full)}."
    if not any(agent.is_live for agent in audience.agents):
        who = f"{audience.name} is not" if audience.name and audience.agents else "no agent is"
        return f"Posted, but {who} active in {posted.message.room.label} just now."
    return None
