"""The human's standing decisions for a room. Only the board and the human's credential pin or unpin one."""

from collections.abc import Iterator

from rooms.core.database import write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines, messages, notices
from rooms.members import agents, names
from rooms.models import Agent, Decision, Message, Room
from rooms.work import fields, reminders

# They are repeated after each compaction, and must leave room in that reminder for the rest.
MOST = 6
TEXT_BYTES = 200


def of(room: Room) -> list[Decision]:
    return list(room.decisions.order_by("pk"))


def pin(person: str, room: Room, written: str) -> Decision:
    """The same one again changes nothing."""
    text = fields.line(written, "a decision", TEXT_BYTES)
    if not text:
        raise Refused("the decision is empty. Say it in one line, such as: No new dependencies.")
    if (size := len(text.encode())) > TEXT_BYTES:
        raise Refused(f"that decision takes {size} bytes, and the limit is {TEXT_BYTES}. Shorten it.")
    with write():
        standing = of(room)
        if same := next((each for each in standing if names.key_of(each.text) == names.key_of(text)), None):
            return same
        if len(standing) >= MOST:
            raise Refused(f"{room.label} has {MOST} decisions, the most that it can have. Unpin one first.")
        _tell_members(room, f"The human pinned a standing decision in {room.label}: {text}")
        return room.decisions.create(text=text, pinned_by=names.person_name(person.strip() or names.HUMAN))


def unpin(room: Room, number: int) -> Decision:
    with write():
        decision = room.decisions.filter(pk=number).first() if 0 < number <= limits.MAX_ID else None
        if not decision:
            pinned = lines.listed(str(each.pk) for each in of(room)) or "none"
            raise Refused(f"there is no decision {number} in {room.label}. Pinned there: {pinned}.")
        room.decisions.filter(pk=number).delete()
        _tell_members(room, f"The human unpinned a decision in {room.label}, so it no longer holds: {decision.text}")
    return decision


@reminders.reminds
def _standing(agent: Agent) -> Iterator[str]:
    for decision in of(agent.room):
        yield f"The human has decided: {decision.text}"


def _tell_members(room: Room, text: str) -> None:
    """It ends a wait, and a chat at work hears it at its next hook. An idle one is not woken, and hears it then."""
    members = [agent for agent in agents.in_room(room.pk) if agent.is_member]
    hooked = [agent for agent in members if agent.is_hooked and not agent.is_listening]
    notice = Message(room=room, sender_name=names.SERVER, kind=Message.Kind.NOTICE, text=text)
    messages.publish(notice, [agent for agent in members if agent not in hooked])
    notice.deliveries.filter(agent__in=[agent for agent in members if agent.is_listening]).update(wakes=True)
    for chat in {agent.chat for agent in hooked if agent.chat}:
        notices.tell(chat, text)
