"""An agent's request to a person. An agent raises and withdraws its own; only a person answers or dismisses one."""

from collections.abc import Sequence
from datetime import UTC, timedelta
from typing import NamedTuple

from django.db.models import Max, Q, QuerySet

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import messages
from rooms.mail.drafts import Draft
from rooms.members import chats, names
from rooms.models import Agent, Ask, Delivery, Dialog, Message
from rooms.work import fields

# A question that needs more than this belongs in a message.
TEXT_LENGTH = 1_000
# Each option is a button.
OPTION_LENGTH = 200
FEWEST_OPTIONS, MOST_OPTIONS = 2, 4
# Fits in a hook's output, which is how the answer to a dialog travels.
ANSWER_LENGTH = 4_000
ENDINGS = {
    Ask.Ending.ANSWERED: "was already answered",
    Ask.Ending.DISMISSED: "was already dismissed",
    Ask.Ending.WITHDRAWN: "was withdrawn or replaced by the agent",
    Ask.Ending.CLOSED: "was closed in the agent's terminal",
}


class Question(NamedTuple):
    text: str
    to: str = names.HUMAN
    kind: str = Ask.Kind.DECIDE
    options: Sequence[str] = ()
    detail: str = ""


def question_from(text: str, to: str, kind: str, options: Sequence[str]) -> Question | None:
    """What an agent wrote, checked. No text means no ask."""
    if options and not FEWEST_OPTIONS <= len(options) <= MOST_OPTIONS:
        raise Refused(f"an ask takes {FEWEST_OPTIONS} to {MOST_OPTIONS} options, or none, and this has {len(options)}.")
    question = Question(
        fields.paragraph(text, "the ask's text", TEXT_LENGTH),
        names.person_name(to.strip().removeprefix("@") or names.HUMAN),
        fields.choice(kind, "kind of ask", Ask.Kind.values) or Ask.Kind.DECIDE,
        [fields.line(option, "an option", OPTION_LENGTH) for option in options],
    )
    if len({names.key_of(option) for option in question.options if option}) < len(options):
        raise Refused("an option is empty, or two are the same. Give each its own words.")
    if options and not question.text:
        raise Refused("the ask has options but no text. Add the question, or leave both out to clear the ask.")
    return question if question.text else None


def replace(agent: Agent, question: Question | None) -> Ask | None:
    """Set or clear the agent's own ask. The same one again keeps its time, and its answer if that is still unread."""
    with write():
        latest = agent.asks.filter(dialog=None, raised_at__gte=agent.joined_at).order_by("raised_at").last()
        is_same = latest and question == Question(latest.text, latest.to, latest.kind, latest.options)
        if latest and is_same and (not latest.closed_at or _answer_is_unread(latest)):
            return latest
        close(agent.asks.filter(dialog=None), Ask.Ending.WITHDRAWN)
        if not question:
            return None
        ask = add(agent, question)
        record(ask)
        return ask


def standing(agent: Agent) -> Ask | None:
    return agent.asks.open().filter(dialog=None).first()


def add(agent: Agent, question: Question, dialog: Dialog | None = None) -> Ask:
    # A person names an ask by its time, so no two of one agent's may share it.
    last = agent.asks.aggregate(last=Max("raised_at"))["last"]
    raised_at = max(clock.now(), last + timedelta(microseconds=1)) if last else clock.now()
    return Ask.objects.create(agent=agent, dialog=dialog, raised_at=raised_at, **question._asdict())


def record(ask: Ask) -> None:
    """Put the ask in the transcript, under its agent's name. The answer replies to that line."""
    said = f"{ask.agent.name} asks {ask.to}: {ask.text}" + "".join(f" [{option}]" for option in ask.options)
    store(ask, message=messages.record_event(ask.agent, Message.Kind.NOTICE, said))


def close(asks: QuerySet[Ask], ending: Ask.Ending, **outcome: str) -> None:
    with write():
        if found := dict(asks.filter(closed_at=None).values_list("pk", "agent__room_id")):
            Ask.objects.filter(pk__in=found).update(closed_at=clock.now(), ending=ending, **outcome)
            changes.announce(*map(changes.of_room, set(found.values())))


def waiting() -> list[Ask]:
    """Every open ask, oldest first."""
    return list(Ask.objects.open().select_related("agent__room", "agent__chat").order_by("raised_at"))


def stamp(ask: Ask) -> str:
    return ask.raised_at.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def find(session: str, ask_at: str) -> Ask:
    """The ask that an agent raised at exactly that time. `session` is `name`, `name@room` or its chat's id."""
    try:
        raised_at = clock.parse(ask_at)
    except (ValueError, OverflowError):
        raise Refused(f"{ask_at[:60]!r} is not a time. Copy the ask's raised_at from `meat-proxy sessions`.") from None
    name, label = names.split_address(session)
    by_name = Q(agent__key=names.key_of(name)) & (Q(agent__room__key=names.key_of(label)) if label else Q())
    ask = Ask.objects.filter(by_name | Q(agent__chat__session_id=session.strip()), raised_at=raised_at).first()
    if not ask:
        raise Refused(f"{session[:200]} raised no ask at {ask_at[:60]}. `meat-proxy sessions` shows the open ones.")
    return ask


def option_of(ask: Ask, number: int) -> str:
    """The option with this number, counted from 1."""
    if not 1 <= number <= len(ask.options):
        raise Refused(f"there is no option {number}: that ask has {len(ask.options) or 'none'}. Answer in words.")
    return str(ask.options[number - 1])


def answer(ask: Ask, person: str, written: str) -> Ask:
    """Only the board and the human's credential lead here. The first answer wins."""
    text = fields.paragraph(written, "the answer", ANSWER_LENGTH)
    if not text:
        raise Refused("the answer is empty. Choose an option, or write one.")
    text = next((option for option in ask.options if names.key_of(option) == names.key_of(text)), text)
    person = names.person_name(person.strip() or names.HUMAN)
    chats.end_the_dead(agents=ask.agent)
    with write():
        close(_still_open(ask), Ask.Ending.ANSWERED, answer=text, answered_by=person)
        ask.refresh_from_db()
        if ask.dialog_id:
            changes.announce(*ask.agent.topics)
        else:
            send_answer(ask)
    return ask


def send_answer(ask: Ask) -> None:
    # The agent's question is referred to and not quoted: its words must not appear as the human's.
    has_left = Agent.objects.filter(pk=ask.agent_id, left_at__isnull=False).exists()
    which = "the ask that this name raised before its chat ended" if has_left else "your ask"
    draft = Draft(f"Answer to {which}: {ask.answer}", to=ask.agent.name, reply_to=ask.message_id)
    messages.add_from_human(ask.answered_by, ask.agent.room, draft)


def dismiss(ask: Ask) -> None:
    """Take it off the list. The agent is sent nothing, and a dialog stays open in its terminal."""
    with write():
        found = _still_open(ask)
        # A dialog takes all its answers at once, so the rest of it could no longer be answered from here.
        close(ask.dialog.asks.all() if ask.dialog else found, Ask.Ending.DISMISSED)
        changes.announce(*ask.agent.topics)


def _still_open(ask: Ask) -> QuerySet[Ask]:
    found = Ask.objects.open().filter(pk=ask.pk)
    if not found.exists():
        ask.refresh_from_db()
        what = ENDINGS[Ask.Ending(ask.ending)] if ask.ending else "is out of reach: its chat or dialog is gone"
        raise Refused(f"that ask {what}. Nothing was changed; `meat-proxy sessions` and the board show the open ones.")
    return found


def _answer_is_unread(ask: Ask) -> bool:
    unread = ask.agent.deliveries.filter(state__in=Delivery.UNREAD, message__from_human=True)
    return bool(ask.answer and ask.message_id) and unread.filter(message__reply_to=ask.message_id).exists()
