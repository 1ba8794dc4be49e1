"""Taking mail out of an agent's inbox."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import F, Q, QuerySet

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines, turns
from rooms.members import names
from rooms.models import Agent, Delivery, Message

State = Delivery.State
MORE = "More is queued: call wait again."


@dataclass(frozen=True)
class Wanted:
    """Which mail a read is for. It consumes nothing else, but for the human's messages and news of the cap."""

    sender: str = ""
    kind: str = ""
    # Replays what came after this id, read or not.
    after: int | None = None

    def __post_init__(self) -> None:
        kinds = (*Message.TALK, *Message.EVENTS)
        if self.kind and self.kind not in kinds:
            raise Refused(f"there is no kind {self.kind[:40]!r}. Use one of: {', '.join(kinds)}.")
        if self.after is not None and not 0 <= self.after <= limits.MAX_ID:
            raise Refused("after must be a message id, or 0 for the start.")

    @property
    def sender_key(self) -> str:
        return names.key_of(names.split_address(self.sender)[0])

    def matching(self, prefix: str = "") -> Q:
        name, label = names.split_address(self.sender)
        conditions = {"sender__key": names.key_of(name), "sender__room__key": names.key_of(label), "kind": self.kind}
        return Q(**{prefix + lookup: value for lookup, value in conditions.items() if value})


ANY = Wanted()


@dataclass
class Mail:
    """What one read returned. Each delivery still shows the state that it had before."""

    deliveries: list[Delivery] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    more: bool = False
    # The wait lost its place before any mail came.
    interrupted: bool = False
    # The deliveries that no receipt will follow, for the agent's `last_read`.
    unsure: list[int] | None = None

    @property
    def text(self) -> str:
        return "\n".join([*self.rows, *self.notes])


def unread(agent: Agent, wanted: Wanted = ANY) -> list[Delivery]:
    """The next page of the inbox, oldest first, and one more if there is more."""
    if wanted.after is None:
        found = agent.deliveries.filter(state__in=Delivery.UNREAD)
    else:
        found = agent.deliveries.filter(message__gt=wanted.after).exclude(state=State.EXPIRED)
        found = found.exclude(agent.earlier_chats_mail)
    if wanted.sender or wanted.kind:
        of_a_stop = Q(message__trouble_notice__isnull=False)
        found = found.filter(wanted.matching("message__") | Q(message__from_human=True) | of_a_stop | turns.OF_THE_CAP)
    page = _unexpired_page(found)
    if wanted.kind in Message.EVENTS:
        page = sorted([*page, *_unseen_events(agent, wanted)], key=lambda delivery: delivery.message_id)
    return page


def deliver(agent: Agent, due: list[Delivery], *, budget: int, await_receipt: bool) -> Mail:
    """Take as many of these as fit. The rest stay queued."""
    said = (lines.of(each.message, *_marks(each), read_on=agent.machine) for each in due[: limits.PAGE])
    rows = lines.fitting(said, budget)
    mail = Mail(due[: len(rows)], rows, more=len(rows) < len(due))
    unsure = (each.pk for each in mail.deliveries if each.state == State.UNCONFIRMED or not await_receipt)
    mail.unsure = list(filter(None, unsure)) or None
    with write():
        _advance(mail.deliveries, await_receipt)
        if any(_brings_the_close(delivery) for delivery in mail.deliveries):
            mail.notes += ["DONE closed the exchange. Report to your user; do not reply.", *lifecycle.end_work(agent)]
        elif ended := [each.message.sender_name for each in mail.deliveries if _brings_a_parts_end(each)]:
            who = lines.listed(dict.fromkeys(ended))
            mail.notes.append(f"That DONE ends only the part of {who}, not the exchange. Go on with yours.")
        changes.announce(changes.of_room(agent.room_id))
    if any(delivery.state == State.UNCONFIRMED for delivery in mail.deliveries):
        mail.notes.append("What is marked `again` may be a repeat: do not act on it twice.")
    if mail.more:
        mail.notes.append(MORE)
    return mail


def note_seen(agent: Agent, up_to: int) -> None:
    """A reader that asks for what came after an id needs nothing before it shown again."""
    unsure = agent.deliveries.filter(state=State.UNCONFIRMED, message__lte=up_to)
    unsure.update(state=State.SUBMITTED, changed_at=clock.now())


def put_back(mail: Mail) -> None:
    """The reader left before it could be answered."""
    with write():
        for delivery in mail.deliveries:
            if delivery.pk is None:
                Delivery.objects.filter(agent=delivery.agent, message=delivery.message).delete()
            else:
                delivery.save(update_fields=["state", "woke", "changed_at"])
        for agent in {delivery.agent for delivery in mail.deliveries}:
            changes.announce(changes.WAKE, changes.of_room(agent.room_id), *agent.topics)


def move(deliveries: QuerySet[Delivery], state: Delivery.State) -> None:
    with write():
        if found := dict(deliveries.values_list("pk", "message__room_id")):
            Delivery.objects.filter(pk__in=found).update(state=state, changed_at=clock.now())
            changes.announce(*map(changes.of_room, set(found.values())))


def is_full(agent: Agent) -> bool:
    if agent.deliveries.filter(state__in=Delivery.UNREAD)[limits.INBOX - 1 :].exists():
        stale = agent.deliveries.filter(state=State.QUEUED, message__expires_at__lte=clock.now())
        return not stale.update(state=State.EXPIRED, changed_at=clock.now())
    return False


def _unexpired_page(deliveries: QuerySet[Delivery]) -> list[Delivery]:
    # Ordered by the bare column, the database would walk all of the agent's past mail to save a sort.
    oldest_first = deliveries.select_related("message").order_by(F("message_id") + 0)
    while True:
        page = list(oldest_first[: limits.PAGE + 1])
        if not (expired := [delivery.pk for delivery in page if delivery.status == State.EXPIRED]):
            return page
        Delivery.objects.filter(pk__in=expired).update(state=State.EXPIRED, changed_at=clock.now())


def _unseen_events(agent: Agent, wanted: Wanted) -> list[Delivery]:
    """Events go to no inbox. One gets its delivery only when it is read, and only while it is recent."""
    latest = agent.room.messages.order_by("-pk").values("pk")[: limits.INBOX]
    events = Message.objects.filter(wanted.matching(), pk__in=latest)
    if wanted.after is None:
        events = events.filter(created_at__gte=agent.joined_at).filter(created_at__gt=clock.now() - clock.SILENCE)
    else:
        events = events.filter(pk__gt=wanted.after)
    unseen = events.exclude(sender=agent).exclude(deliveries__agent=agent).order_by("pk")
    return [Delivery(agent=agent, message=event) for event in unseen[: limits.PAGE + 1]]


def _marks(delivery: Delivery) -> list[str]:
    return [mark for mark, applies in (("old", delivery.old), ("again", delivery.state != State.QUEUED)) if applies]


def _brings_the_close(delivery: Delivery) -> bool:
    """Whether the reader learns by it, for the first time, that a DONE has closed its exchange."""
    message = delivery.message
    return message.is_done and message.exchange_id is not None and delivery.state == State.QUEUED and not delivery.old


def _brings_a_parts_end(delivery: Delivery) -> bool:
    return not delivery.old and turns.ends_a_part(delivery.message)


def _advance(deliveries: list[Delivery], await_receipt: bool) -> None:
    following = {
        State.QUEUED: State.UNCONFIRMED if await_receipt else State.SUBMITTED,
        State.UNCONFIRMED: State.UNKNOWN if await_receipt else State.SUBMITTED,
    }
    by_state = defaultdict(list)
    for delivery in deliveries:
        if delivery.pk is None:
            Delivery.objects.create(agent=delivery.agent, message=delivery.message, state=State.SUBMITTED, wakes=False)
        elif delivery.state in following:
            by_state[following[State(delivery.state)]].append(delivery.pk)
    for state, ids in by_state.items():
        Delivery.objects.filter(pk__in=ids).update(state=state, changed_at=clock.now())
