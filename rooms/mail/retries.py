"""A `key` makes a retry safe. With another message it is a mistake, and answering "already sent" would lose that."""

from rooms.home.refused import Refused
from rooms.mail.drafts import Draft
from rooms.members import agents, directory, names
from rooms.models import Agent, Message
from rooms.repositories import locators


def refuse_unless_same(earlier: Message, draft: Draft, to: str, sender: Agent) -> None:
    same = {
        "text": draft.text == earlier.text,
        "recipient": _reaches_the_same(earlier, to.strip(), sender),
        "kind": draft.kind == earlier.kind,
        # Compacting the message that it answered clears the stored one.
        "reply_to": draft.reply_to == earlier.reply_to_id or not _could_differ(draft, earlier),
    }
    if different := [name for name, is_same in same.items() if not is_same]:
        raise Refused(
            f"the key {draft.key!r} was used for #{earlier.pk}, which has a different {' and '.join(different)}. "
            "This message was not sent. Give it a new key, or none: a key is only for retrying the same message."
        )


def _could_differ(draft: Draft, earlier: Message) -> bool:
    return earlier.reply_to_id is not None or Message.objects.filter(pk=draft.reply_to or 0).exists()


def _reaches_the_same(earlier: Message, to: str, sender: Agent) -> bool:
    """By the names alone. Who is in the room, and whose inbox is full, may have changed since."""
    name, label = ("", to) if to.startswith("#") else names.split_address(to)
    locator = locators.of_machine(sender.machine)
    if (directory.find(directory.address_of(label, "", locator)) if label else sender.room) != earlier.room:
        return False
    if name in ("", "*"):
        return not earlier.recipient_name
    if names.key_of(name) == names.key_of(earlier.recipient_name):
        return True
    # A person is written to by their own name too, and an agent may have been renamed.
    agent = agents.named(earlier.room, name)
    if not agent:
        return earlier.recipient_name == names.HUMAN
    return bool(earlier.recipient_name) and earlier.deliveries.filter(agent=agent).exists()
