"""Posting, by an agent or by the human. The server's own lines are in `notices`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import inboxes, kept, parts, recipients, retries, task_talk, turns
from rooms.mail.drafts import Draft
from rooms.mail.recipients import Audience
from rooms.members import chats, names
from rooms.models import Agent, Delivery, Exchange, Message, Room, Task
from rooms.transcripts import words


@dataclass
class Posted:
    message: Message
    # None when a retry returned an earlier message.
    audience: Audience | None = None
    notes: list[str] = field(default_factory=list)
    repeats: str = "under the same key"


class Capped(NamedTuple):
    """A message that was not posted, because its exchange has no turn left. It is for `cap.keep`."""

    message: Message
    audience: Audience
    exchange: Exchange


def post(sender: Agent, draft: Draft) -> Posted | Capped:
    """The draft has been through `recipients.look_ahead`."""
    with write():
        if draft.key and (earlier := sender.sent.filter(key=draft.key).first()):
            to = _recipient(draft, earlier.reply_to, sender)
            retries.refuse_unless_same(earlier, draft, to, sender)
            return Posted(earlier)
        answered = _answered(draft, sender.room, sender)
        audience = recipients.resolve(_recipient(draft, answered, sender), sender.room, sender)
        if draft.task and audience.room != sender.room:
            raise Refused(f"each room counts its own tasks, so {draft.task} means another there. Leave `task` out.")
        message = _compose(draft, audience, sender=sender, sender_name=sender.address_from(audience.room))
        task = message.task = draft.task or task_talk.implied(sender, audience, answered, says_done=message.is_done)
        task = task if task and task_talk.is_within(task, sender, audience) else None
        notes = []
        if message.is_done and task:
            notes = [_end_part_in_task(message, sender, task), *lifecycle.end_work(sender)]
        elif message.is_done:
            notes = [_end_part(message, sender, audience) or _close_exchange(message), *lifecycle.end_work(sender)]
            notes += task_talk.left_unfinished(sender)
        elif message.kind != Message.Kind.ACK:
            exchange, is_new = (
                turns.exchange_about(task) if task else turns.exchange_for(audience.room, sender, audience.agents)
            )
            if turns.is_capped(exchange):
                return Capped(message, audience, exchange)
            if is_new or exchange.capped_at:
                deliver_kept(exchange)
            if delivered := kept.delivered_as(message, exchange):
                return Posted(delivered, repeats="which was kept at the turn cap")
            message.counted, message.exchange = turns.count_toward_hour(message.room), exchange
            turns.take_turn(exchange, sender, audience.agents, by_name=bool(audience.name))
            notes = list(filter(None, [turns.warning(exchange)]))
        publish(message, audience.agents, wakes=message.exchange is not None)
        if answered:
            _note_answer(sender, answered, message)
    return Posted(message, audience, notes)


def post_as_human(name: str, room: Room, draft: Draft) -> Posted:
    """Only the board and the human's credential lead here. It starts a fresh exchange, unless it says DONE."""
    if draft.to:  # It may be for the next chat of a name, or for one that nobody has.
        chats.end_the_dead(agents__room=room)
    return add_from_human(name, room, recipients.look_ahead(draft, room))


def add_from_human(name: str, room: Room, draft: Draft, *, wakes: Callable[[Agent], bool] = lambda _: True) -> Posted:
    """The same for a rule that has looked ahead itself, and may hold the write lock."""
    name = names.person_name(name.strip() or names.HUMAN)
    with write():
        if draft.key and (earlier := Message.objects.filter(sender=None, key=draft.key, from_human=True).first()):
            return Posted(earlier)
        _answered(draft, room, None)
        audience = recipients.resolve(draft.to, room, None)
        message = _compose(draft, audience, sender_name=name, from_human=True)
        if message.is_done:
            message.exchange = turns.finish(audience.room)
        else:
            reset_tasks(audience.room)
            message.exchange = turns.reset(audience.room, audience.agents)
            deliver_kept(message.exchange)
        publish(message, audience.agents, wakes=True)
        left_asleep = [agent for agent in audience.agents if not wakes(agent)]
        message.deliveries.filter(agent__in=left_asleep).update(wakes=False)
    return Posted(message, audience)


def keep_going(person: str, room: Room, after_exchange: str = "") -> None:
    """A message from the human, so it starts a fresh exchange. It is said once after each.

    It wakes those whom the cap has stopped, however long ago, and nobody else who is silent.
    """
    draft = recipients.look_ahead(Draft("Keep going.", key=after_exchange and f"keep going {after_exchange}"), room)
    with write():
        capped = room.exchanges.filter(closed_at=None, capped_at__isnull=False)
        stopped = {agent for exchange in capped for agent in parts.parties(exchange)}
        stopped.update(room.kept_messages.values_list("sender_id", flat=True))
        add_from_human(person, room, draft, wakes=lambda agent: agent.is_active or agent.pk in stopped)


def reset_tasks(room: Room) -> None:
    """A person has spoken, so the room's tasks get their turns back too."""
    if room.last_task:
        under_way = room.exchanges.filter(closed_at=None, turns__gt=0).select_related("task")
        for task in filter(None, (exchange.task for exchange in under_way)):
            reset_task(task)


def reset_task(task: Task) -> None:
    """Its turns start afresh, and whatever its cap had kept is posted."""
    if has_kept := task.kept_messages.exists():
        deliver_kept(turns.reset_task(task))
    if task.finished_at or not has_kept:
        turns.finish(task.room, Exchange.Ending.RESET, task)


def deliver_kept(exchange: Exchange) -> None:
    """Post what the cap refused, ahead of whatever else the fresh exchange holds. It uses none of its turns."""
    delivered = []
    for message, agents in kept.take(exchange):
        message.exchange, message.counted = exchange, turns.count_toward_hour(exchange.room, may_exceed=True)
        delivered.append(publish(message, agents, wakes=True))
        if message.sender and message.reply_to:
            _note_answer(message.sender, message.reply_to, message)
    kept.note_delivered(exchange, delivered)


def record_event(agent: Agent, kind: Message.Kind, text: str) -> Message:
    """A quiet line in the transcript. It goes to nobody's inbox, and only a wait for its kind returns it."""
    with write():
        return publish(Message(room=agent.room, sender=agent, sender_name=agent.name, kind=kind, text=text), [])


def record_steer(room: Room, sender: Agent | None, sender_name: str, recipient_name: str, text: str) -> Message:
    """What one chat put to another. It goes to nobody's inbox, but counts toward the hourly limit."""
    steer = Message(room=room, sender=sender, sender_name=sender_name, recipient_name=recipient_name, text=text)
    with write():
        steer.kind, steer.counted = Message.Kind.STEER, turns.count_toward_hour(room)
        return publish(steer, [])


def publish(message: Message, agents: Sequence[Agent], *, wakes: bool = False) -> Message:
    """Store the message and queue it for these agents. Call it inside a write."""
    message.machine = (message.sender.machine or None) if message.sender else None
    message.words = words.indexed(message.text)
    message.seen = message.from_human or message.kind not in Message.TALK
    message.save()
    Delivery.objects.bulk_create(Delivery(message=message, agent=agent, wakes=wakes) for agent in agents)
    if message.room.archived_at and message.is_speech:
        Room.objects.filter(pk=message.room_id).update(archived_at=None)
    topics = [changes.of_room(message.room_id), *(topic for agent in agents for topic in agent.topics)]
    if wakes and any(agent.chat_id for agent in agents):
        topics.append(changes.WAKE)
    changes.announce(*topics)
    return message


def _compose(draft: Draft, audience: Audience, **author: object) -> Message:
    return Message(
        room=audience.room,
        recipient_name=audience.name,
        kind=draft.kind,
        text=draft.text,
        is_done=draft.kind != Message.Kind.ACK and turns.says_done(draft.text),
        reply_to_id=draft.reply_to,
        key=draft.key or None,
        expires_at=clock.now() + timedelta(seconds=draft.expires_s) if draft.expires_s else None,
        **author,
    )


def _end_part(done: Message, sender: Agent, audience: Audience) -> str:
    """Empty if this DONE is one that closes the exchange. Said twice it wakes nobody, or it would outrun the cap."""
    if not (ended := turns.end_part(done.room, sender, audience.agents)):
        return ""
    exchange, is_news = ended
    done.is_done, done.exchange = False, exchange if is_news else None
    done.counted = turns.count_toward_hour(done.room, may_exceed=is_news)
    if not is_news:
        return "Your part had already ended, so nobody is woken."
    closer = parts.closer(exchange)
    return f"Your part has ended. The others go on{f' until {closer.name} says DONE' if closer else ''}."


def _end_part_in_task(done: Message, sender: Agent, task: Task) -> str:
    """Only a review ends a task, so this DONE closes nothing. It is no turn, and said twice it wakes nobody."""
    exchange, is_new = turns.exchange_about(task)
    if is_new:
        deliver_kept(exchange)
    if is_news := sender.pk not in exchange.parts_ended:
        store(exchange, parts_ended=[*exchange.parts_ended, sender.pk])
    done.is_done, done.exchange = False, exchange if is_news else None
    done.counted = turns.count_toward_hour(done.room, may_exceed=is_news)
    if task.owner != sender:
        return f"{task} is not over until you accept or cancel it with task_update."
    return (
        f"{task} waits for its review."
        if task.status == Task.Status.REVIEW
        else f"{task} is not over until you submit it with task_update."
    )


def _close_exchange(done: Message) -> str:
    """It frees no claims. That is `lifecycle.end_work`, for the sender now and for each recipient as it reads."""
    done.exchange = turns.finish(done.room)
    # An open exchange can always be closed.
    done.counted = turns.count_toward_hour(done.room, may_exceed=done.exchange is not None)
    if not done.exchange:
        return "No exchange was open, so nobody is woken."
    waiting = done.room.kept_messages.filter(task=None).count() if done.exchange.capped_at else 0
    return "The exchange is closed." + f" What the cap kept ({waiting}) comes with the next one." * bool(waiting)


def _answered(draft: Draft, room: Room, sender: Agent | None) -> Message | None:
    if draft.reply_to is None:
        return None
    message = Message.objects.filter(pk=draft.reply_to).first()
    if message and (message.room_id == room.pk or message.deliveries.filter(agent=sender).exists()):
        return message
    raise Refused(f"there is no message #{draft.reply_to} in {room.label}. Check reply_to against `history`.")


def _note_answer(agent: Agent, answered: Message, answer: Message) -> None:
    state = Delivery.State.ACKNOWLEDGED if answer.kind == Message.Kind.ACK else Delivery.State.REPLIED
    inboxes.move(agent.deliveries.filter(message=answered).exclude(state=Delivery.State.REPLIED), state)


def _recipient(draft: Draft, answered: Message | None, sender: Agent) -> str:
    """Without a `to`, a reply goes to whoever asked, and a word about a task to the other side of it."""
    return draft.to or _asker(answered, sender) or (task_talk.counterpart(draft.task, sender) if draft.task else "")


def _asker(answered: Message | None, sender: Agent) -> str:
    if answered and answered.from_human:
        return names.HUMAN
    asker = answered.sender if answered else None
    return asker.address_from(sender.room) if asker and asker != sender else ""
