"""An agent's message on its way in. Chats that have died in the room that it is for are found out first."""

from dataclasses import replace

from rooms.home.refused import Refused
from rooms.mail import cap, messages, recipients, turns
from rooms.mail.drafts import Draft
from rooms.mail.messages import Capped, Posted
from rooms.members import chats
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.work import joining
from rooms.work.tasks import finding


def send(caller: Caller, me: str, room: str, draft: Draft, task: int | str | None) -> tuple[Agent, Posted]:
    address = joining.address_for(caller, me, room)
    ready = recipients.look_ahead(draft, address.known, caller.locator.machine)

    def post() -> tuple[Agent, Posted]:
        try:
            with joining.entering(caller, me, address) as agent:
                about = None if task in (None, "") else finding.named(agent.room, task)
                outcome = messages.post(agent, replace(ready, task=about))
                posted = cap.keep(outcome) if isinstance(outcome, Capped) else outcome
        except turns.HourIsFull as refusal:
            cap.tell_of_a_full_hour(agent, refusal)
            raise
        if isinstance(posted, Refused):  # Outside the write, which has kept the message.
            raise posted
        return agent, posted

    try:
        return post()
    except recipients.NoSuchName as refusal:  # It lists who is there, which only now is worth a look at each.
        chats.end_the_dead(agents__room=refusal.room)
    return post()
