"""Who a `to` reaches."""

from dataclasses import dataclass, field, replace

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import inboxes, lines
from rooms.mail.drafts import Draft
from rooms.members import agents, chats, directory, names, reach
from rooms.models import Agent, Room
from rooms.repositories import checkouts, locators


@dataclass
class Audience:
    room: Room
    # Empty for a broadcast.
    name: str = ""
    agents: list[Agent] = field(default_factory=list)
    # Left out of a broadcast because their inboxes are full.
    full: list[Agent] = field(default_factory=list)


class NoSuchName(Refused):
    def __init__(self, fault: str, room: Room) -> None:
        super().__init__(f"{fault} Name one of them, or leave `to` out to reach everyone.")
        self.fault, self.room = fault, room


def look_ahead(draft: Draft, room: Room | None, machine: str = "") -> Draft:
    """Before the write lock: keep a broadcast from dead chats, and put the room's label for a path in `name@room`."""
    name, label = names.split_address(draft.to)
    if name.startswith("#"):
        name, label = "", draft.to.strip().removeprefix("#")
    elif checkouts.is_path(label.strip()):
        label = directory.existing(label, "", locators.of_machine(machine)).label
        draft = replace(draft, to=f"{name}@{label}")
    if name.strip() in ("", "*") and (key := names.key_of(label) or (room and room.key)):
        chats.end_the_dead(agents__room__key=key)
    return draft


def resolve(to: str, room: Room, sender: Agent | None) -> Audience:
    """`name`, `name@room`, `#room`, or nothing or `*` for everyone. A sender of None is the human."""
    to, machine = to.strip(), sender.machine if sender else ""
    if to.startswith("#"):
        to, room = "", directory.open_room(directory.Address(names.room_label(to)))
        reach.refuse_if_kept_out(machine, room)
    elif "@" in to.removeprefix("@"):
        to, label = names.split_address(to)
        room = directory.existing(label, "", locators.of_machine(machine))
    if to in ("", "*"):
        return _without_full_inboxes(Audience(room, "", _others_in(room, sender)))
    return _direct(names.person_name(to.removeprefix("@")), room, sender)


def _others_in(room: Room, sender: Agent | None) -> list[Agent]:
    """A person's everyone is all whom the board lists. An agent's leaves out those who have fallen silent."""
    others = [agent for agent in agents.in_room(room.pk) if not _is_self(agent, sender)]
    return [agent for agent in others if sender is None or _is_awake(agent)]


def _is_self(agent: Agent, sender: Agent | None) -> bool:
    return sender is not None and agent.is_same_as(sender)


def _is_awake(agent: Agent) -> bool:
    # After the machine has slept, a wait is still parked although by the clock its time is long past.
    return agent.is_active or agent.listening_until is not None


def _direct(name: str, room: Room, sender: Agent | None) -> Audience:
    key, recipient = names.key_of(name), agents.named(room, name)
    if recipient and _is_self(recipient, sender):
        raise Refused(f"{name} is your own name. Name another agent, or leave `to` out to reach everyone.")
    if not recipient:
        if _is_a_person(key, room):
            return Audience(room, names.HUMAN)
        if live := [agent.name for agent in _others_in(room, sender) if _is_awake(agent)]:
            if sender and not reach.sees(sender.machine, room):
                raise Refused(f"there is no {name} in {room.label}. Join that room to see who is there.")
            raise NoSuchName(f"there is no {name} in {room.label}. Here now: {lines.listed(live, 20)}.", room)
        recipient = Agent.objects.create(room=room, name=names.agent_name(name), key=key)
    audience = _without_full_inboxes(Audience(room, recipient.name, [recipient]))
    if audience.full:
        raise Refused(f"{recipient.name} has {limits.INBOX:,} unread messages. Send again once it has read some.")
    return audience


def _is_a_person(key: str, room: Room) -> bool:
    """An agent answers `sam (human)` as `sam`."""
    latest = room.messages.order_by("-pk").values_list("sender_name", "from_human")[: limits.PAGE]
    return key == names.HUMAN or any(human and names.key_of(name) == key for name, human in latest)


def _without_full_inboxes(audience: Audience) -> Audience:
    audience.full = [agent for agent in audience.agents if inboxes.is_full(agent)]
    audience.agents = [agent for agent in audience.agents if agent not in audience.full]
    return audience
