"""A job's life in the database: asked for, confirmed, sent, answered, collected."""

from django.db.models import Q, QuerySet

from bridge.models import JOBS, Job
from bridge.steering import permissions
from bridge.steering.rights import Rights
from bridge.transcripts import catalog
from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.home.trouble import TroubleKind
from rooms.mail import holds, messages, notices, waiting
from rooms.members import chats, directory, pauses, troubles
from rooms.members.callers import Caller
from rooms.models import Chat, Notice, Pause, Room
from rooms.work import tidying

# Each may cost a process and a model's turn, so an agent in a loop is stopped here long before the hourly limit.
UNFINISHED_PER_CALLER = 20
WAIT_ENDED = "the server ended your wait, because another chat has sent you a message. It follows."


def create(caller: Caller, own: Rights | None, job: Job, room: directory.Address) -> None:
    """Save a planned job. One with a confirmation waits for it."""
    with write():
        target = chat_of(job)
        if caller.chat and caller.chat == target and job.kind == Job.Kind.MESSAGE:
            raise Refused("that is your own chat. Choose another from `list_chats`.")
        if Job.objects.unfinished().filter(caller=caller.chat).count() >= UNFINISHED_PER_CALLER:
            raise Refused(f"you have {UNFINISHED_PER_CALLER} unfinished jobs. Wait for one with `wait_reply`.")
        job.room = directory.open_room(room)
        _refuse_if_paused(job.room, caller.chat, target)
        if target and target.trouble == TroubleKind.LIMIT and job.kind == Job.Kind.MESSAGE:
            raise Refused(f"that chat {troubles.words_for(target)}. Choose another, or ask again once it can work.")
        agent = caller.chat.agents.filter(room=job.room, left_at=None).first() if caller.chat else None
        job.caller, job.sender_mode = caller.chat, permissions.sender_mode(own)
        job.sender = agent.name if agent else str(caller.chat or "an unidentified agent")
        job.state = Job.State.CONFIRMING if job.confirmation else Job.State.READY
        messages.record_steer(job.room, agent, job.sender, job.target, summary(job))
        save(job)


def summary(job: Job) -> str:
    return job.text if job.kind == Job.Kind.MESSAGE else f"({job.get_kind_display()}) {job.text}".strip()


def chat_of(job: Job) -> Chat | None:
    """The job's target, if that chat has ever spoken to this server."""
    return chats.find(catalog.app_named(job.app).client, job.chat_id)


def sent_to(chat: Chat) -> QuerySet[Job]:
    """The jobs that wait for this chat's turn to end."""
    return Job.objects.none() if chat.machine else Job.objects.filter(state=Job.State.SENT, chat_id=chat.session_id)


def _refuse_if_paused(room: Room, caller: Chat | None, target: Chat | None) -> None:
    if caller and (pause := pauses.of_chat(caller)):
        raise Refused(pauses.explanation(pause))
    if Pause.objects.filter(Q(room=room) | Q(room=None), agent=None).exists():
        raise Refused(f"the human has paused {room.label}, so no chat is steered from it. End your turn and say so.")
    if target and pauses.of_chat(target):
        raise Refused("the human has paused that chat. Ask them to resume it on the board.")


def save(job: Job, **changed: object) -> None:
    for field, value in {**changed, "changed_at": clock.now()}.items():
        setattr(job, field, value)
    job.save()
    changes.announce(JOBS, changes.of_room(job.room_id))


def confirm(job: Job) -> None:
    with write():
        save(job, state=Job.State.READY)
        permissions.remember_approval(job)


def note_sent(job: Job, chat_id: str, how: str, note: str = "", into: int | None = None) -> None:
    if job.state != Job.State.DELIVERING:
        return
    first_sight = not job.chat_id
    save(job, state=Job.State.SENT, chat_id=chat_id, delivery=how, note=note, into=into)
    if first_sight:
        permissions.remember_approval(job)
    if job.runner == Job.Runner.DESKTOP:
        save(job, runner=Job.Runner.BRIDGE, runner_pid=None)
    # The message now waits behind whatever the chat has parked with us. Any sooner, it could park again.
    if target := chat_of(job):
        holds.release(target)
        if waiting.end_waits(target):
            notices.tell(target, WAIT_ENDED)


def note_status(job: Job, how: str) -> None:
    if job.state == Job.State.SENT:
        save(job, delivery=how, note="")


def finish(job: Job, reply: str) -> None:
    _end(job, Job.State.DONE, reply)


def fail(job: Job, reason: str) -> None:
    _end(job, Job.State.FAILED, reason)


def _end(job: Job, state: Job.State, reply: str) -> None:
    if not job.is_finished:
        with write():
            save(job, state=state, reply=reply)
            if job.caller:
                notices.tell(job.caller, _notice(job), wakes=True)


def cancel(job_id: int) -> None:
    """A message that a chat already has is not taken back, but a process that was started for it is stopped."""
    with write():
        if job := Job.objects.unfinished().filter(pk=job_id).first():
            unsent = job.state in (Job.State.CONFIRMING, Job.State.READY)
            outcome = "Nothing was sent." if unsent else "The chat may have the message."
            fail(job, f"the human cancelled it. {outcome} Do not repeat it unless they ask.")


def look_up(job_id: int) -> Job:
    if job := Job.objects.select_related("caller").filter(pk=job_id).first() if 0 < job_id <= limits.MAX_ID else None:
        return job
    raise Refused(f"there is no job {job_id}. Use the job_id that send_message gave you.")


def note_collected(caller: Caller, job: Job) -> None:
    """A caller that has the reply is not woken for it."""
    if job.is_finished and job.caller and caller.chat == job.caller:
        with write():
            Notice.objects.filter(chat=job.caller, text=_notice(job)).delete()


def forget_finished() -> None:
    """What was asked stays in the transcript, and the reply in the chat that gave it."""
    old = Job.objects.filter(changed_at__lt=clock.now() - tidying.KEEP_FINISHED)
    with write():
        old.exclude(state__in=Job.UNFINISHED).delete()


def _notice(job: Job) -> str:
    outcome = "has its reply" if job.state == Job.State.DONE else "has failed"
    return f"your job {job.pk} for {job.app} {outcome}. Call wait_reply(job_id={job.pk}) to read it."
