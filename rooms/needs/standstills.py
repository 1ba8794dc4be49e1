"""Rooms in which nothing more will happen by itself: the job is finished, or everyone waits for someone else."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from rooms import clock
from rooms.mail import lines, messages
from rooms.members import chats, pauses, presence
from rooms.models import Agent, Exchange, Message, Report, Room
from rooms.needs.registry import Choice, Command, Need, finds_needs
from rooms.work import fields, reports

# Longer than it takes to wake an agent that has mail, or a model to call `wait` again when one has timed out.
QUIET = timedelta(seconds=30)
# A job that finished overnight is still news in the morning.
NEWS_FOR = timedelta(days=1)
# Enough of a DONE to tell how it went. The transcript has the rest.
SUMMARY_LENGTH = 300
# So that a look costs the same in any room. After this many lines of claims and notices, a DONE is long overtaken.
LOOK_BACK = 50


@finds_needs
def finished_jobs() -> Iterator[Need]:
    """The last thing said in the room is an agent's DONE, and no exchange has begun since."""
    begun = Exchange.objects.filter(room=OuterRef("pk"), closed_at=None)
    at_rest = Room.objects.filter(~Exists(begun), archived_at=None).values(last=Subquery(_last_said().values("pk")))
    dones = Message.objects.filter(
        pk__in=at_rest, is_done=True, from_human=False, created_at__gt=clock.now() - NEWS_FOR
    )
    for done in dones.select_related("room", "sender__chat"):
        yield _finished(done.pk, done.sender_name, done.text, done.created_at, done.room, done.sender)


@finds_needs
def quiet_rooms() -> Iterator[Need]:
    """Nobody works, and no DONE has said that the work is over."""
    quiet = _quiet_members()
    rooms = Room.objects.filter(pk__in=quiet).annotate(
        said_at=Subquery(_last_said().values("created_at")), was_done=Subquery(_last_said().values("is_done"))
    )
    for room in rooms:
        members = quiet[room.pk]
        since = max(filter(None, [room.said_at, *map(_last_worked, members)]))
        if since > clock.now() - QUIET or room.was_done:
            continue
        if need := _standstill(room, members, since + QUIET, has_talked=room.said_at is not None):
            yield need._replace(is_last_resort=True)


def _last_said() -> QuerySet[Message]:
    """In the outer query's room. An ack says nothing."""
    latest = Message.objects.filter(room=OuterRef(OuterRef("pk"))).order_by("-pk").values("pk")[:LOOK_BACK]
    said = Message.objects.filter(pk__in=latest, kind__in=Message.TALK).exclude(kind=Message.Kind.ACK)
    return said.order_by("-pk")[:1]


def _standstill(room: Room, members: list[Agent], since: datetime, *, has_talked: bool) -> Need | None:
    identity = f"{room.pk}-{round(since.timestamp())}"
    reported = [report for agent in members if (report := reports.current(agent))]
    waiting = [agent for agent in members if agent.is_listening]
    if len(reported) == len(members) and all(report.status == Report.Status.DONE for report in reported):
        last = max(reported, key=lambda report: report.reported_at)
        if last.reported_at < clock.now() - NEWS_FOR or reports.needs_update(last.agent):
            return None
        identity = f"{room.pk}-{round(last.reported_at.timestamp())}"
        return _finished(identity, last.agent.name, last.task, since, room, last.agent)
    if len(members) > 1:
        is_unfinished = has_talked or waiting or any(report.status in Report.UNFINISHED for report in reported)
    else:  # A chat by itself is only between two prompts, unless it waits for an answer.
        is_unfinished = has_talked and waiting
    if not is_unfinished:
        return None
    return Need(
        "stalled",
        identity,
        "Nobody is working",
        since,
        room,
        alert="has stalled: everyone is idle or waiting",
        body=f"{lines.listed(map(_doing, members))}.",
        choices=[Choice("Keep going", partial(_keep_going, room))],
        commands=[Command("say what comes next", ["meat-proxy", "say", "--room", room.label, "TEXT"])],
        may_hide=True,
    )


def _finished(identity: int | str, name: str, summary: str, at: datetime, room: Room, agent: Agent | None) -> Need:
    body = fields.shortened(summary, SUMMARY_LENGTH)
    return Need(
        "finished", identity, f"{name} is done", at, room, agent, alert="has finished the job", body=body, may_hide=True
    )


def _quiet_members() -> dict[int, list[Agent]]:
    """By room, where none of them is at work or paused."""
    joined = Agent.objects.filter(left_at=None, joined_at__isnull=False, room__archived_at=None)
    # Of an agent without hooks that has fallen silent, not even its presence is known.
    known = Q(chat__hooked_at__isnull=False) | Q(seen_at__gt=clock.now() - clock.SILENCE)
    by_room = defaultdict(list)
    for agent in joined.filter(known).select_related("chat", "report").order_by("pk"):
        by_room[agent.room_id].append(agent)
    quiet = [agent for members in by_room.values() if not any(map(_may_be_working, members)) for agent in members]
    paused = {agent.room_id for agent in pauses.among(quiet)}
    found = defaultdict(list)
    for agent in quiet:
        if agent.room_id not in paused and not presence.is_gone(agent):
            found[agent.room_id].append(agent)
    return found


def _may_be_working(agent: Agent) -> bool:
    if agent.is_listening:
        return False
    if not (agent.chat and agent.is_hooked):  # Only its own word can say that it is not.
        report = reports.current(agent)
        return not report or report.status == Report.Status.WORKING
    chat = agent.chat
    if not chat.busy:
        is_recent = chat.worked_at is not None and chat.worked_at > clock.now() - clock.SILENCE
        return is_recent and chats.IN_BACKGROUND in chat.running_calls
    is_between_waits = agent.seen_at is not None and agent.seen_at > clock.now() - QUIET
    return bool(chat.running_calls) or not is_between_waits


def _last_worked(agent: Agent) -> datetime | None:
    """Not its last call of ours: an agent that waits makes one every minute."""
    chat, report = agent.chat, reports.current(agent)
    moments = [agent.joined_at, *((chat.worked_at, chat.prompted_at, chat.woken_at) if chat else ())]
    if report and not agent.is_hooked:
        moments.append(report.reported_at)
    return max(filter(None, moments))


def _doing(agent: Agent) -> str:
    if agent.is_listening or (agent.chat and agent.chat.busy):
        return f"{agent.name} waits for {agent.waits_for or 'mail'}"
    return f"{agent.name} is idle"


def _keep_going(room: Room, person: str) -> str:
    messages.keep_going(person, room)
    return f"Told the agents in {room.label} to keep going."
