from django.http import HttpRequest

from meatproxy_site.board import person
from meatproxy_site.board.extensions import action
from rooms import directory
from rooms.mail import messages
from rooms.mail.drafts import Draft


@action("send")
def send(request: HttpRequest) -> str | None:
    draft = Draft(request.POST.get("text", "").replace("\r\n", "\n"), request.POST.get("to", ""))
    posted = messages.post_as_human(person.name_of(request), directory.existing(request.POST.get("room", "")), draft)
    if posted.audience and not posted.audience.agents:
        return f"Posted, but no agent is active in {posted.message.room.label} just now."
    return None
