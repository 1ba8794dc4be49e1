"""The mail that a task causes. It spends no turn, and anyone's words go out under their own name."""

from rooms import clock
from rooms.core.database import store
from rooms.mail import inboxes, messages, turns
from rooms.members import names
from rooms.models import Agent, Delivery, Exchange, Message, Task, TaskEvent

State = Delivery.State


def say(event: TaskEvent, text: str, to: Agent | None, *, wakes: bool = True) -> Message:
    """In the name of whoever caused the event. With nobody to tell, it is for the transcript alone."""
    message = Message(
        room=event.task.room,
        task=event.task,
        sender=event.agent,
        sender_name=event.name,
        from_human=event.from_human,
        recipient_name=to.name if to else "",
        kind=Message.Kind.HANDOFF if to else Message.Kind.NOTICE,
        text=f"{text}\n{event.note}".rstrip(),
    )
    if to and wakes and event.agent:
        message.exchange = _rooms_exchange(event.task, event.agent, to)
    return messages.publish(message, [to] if to else [], wakes=wakes)


def _rooms_exchange(task: Task, sender: Agent, to: Agent) -> Exchange:
    """Tasks use none of its turns. While it is open, those who wait are held, and the lead's DONE reaches them."""
    exchange, is_new = turns.exchange_for(task.room, sender, [to])
    if is_new:
        messages.deliver_kept(exchange)
    store(
        exchange,
        opener_id=exchange.opener_id or task.lead_id,
        parts_ended=[pk for pk in exchange.parts_ended if pk != to.pk],
        last_at=exchange.last_at if exchange.turns else clock.now(),
    )
    return exchange


def notify(task: Task, text: str, to: Agent | None, *, wakes: bool = True) -> Message:
    """In the server's own words. Waking one who has left would only make its mail a need."""
    message = Message(
        room=task.room,
        task=task,
        sender_name=names.SERVER,
        recipient_name=to.name if to else "",
        kind=Message.Kind.NOTICE,
        text=text,
    )
    return messages.publish(message, [to] if to else [], wakes=wakes and bool(to and not to.left_at))


def brief(task: Task, event: TaskEvent, waits_for: str) -> Message:
    """It is from its author, whoever assigns it: an agent's words must not arrive as the human's."""
    author = task.events.earliest("pk")
    step = f'task_update(task="{task}", action="take")'
    step = f"It waits for {waits_for}. You will be told when to {step}." if waits_for else f"Start with {step}."
    assigner = "" if event == author else f" Assigned by {'the human' if event.from_human else event.name}."
    parts = [f"{task} is yours: {task.title}", task.brief, step + assigner + " Read its notes." * bool(event.note)]
    return say(author, "\n".join(filter(None, parts)), task.owner)


def withdraw_calls(task: Task) -> set[int]:
    """It has moved on, so what asked anyone to act on it is never shown again. Returns who had read none of that."""
    calls = task.events.exclude(call=None)
    deliveries = Delivery.objects.filter(message__in=list(calls.values_list("call", flat=True)))
    states = list(deliveries.values_list("agent", "state"))
    inboxes.move(deliveries.filter(state=State.QUEUED), State.EXPIRED)
    # After a crash these would be repeated, in case they had not arrived.
    unsure = deliveries.filter(state__in=(State.UNCONFIRMED, State.SUBMITTED, State.UNKNOWN))
    unsure.update(state=State.ACKNOWLEDGED, changed_at=clock.now())
    calls.update(call=None)
    return {agent for agent, _ in states} - {agent for agent, state in states if state != State.QUEUED}
