from rooms import messages
from rooms.drafts import Draft
from rooms.models import Room


def go_on(person: str, room: Room) -> None:
    """A message like any other from the human, so it starts a fresh exchange and wakes the room."""
    messages.post_as_human(person, room, Draft("Keep going."))
