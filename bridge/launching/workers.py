"""Workers in the database: finding one, and moving it from state to state. `attending.py` does what each state asks."""

from collections.abc import Callable, Collection
from pathlib import Path

from django.db.models import Q, QuerySet
from django.dispatch import receiver

from bridge.models import Worker
from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import lines, notices
from rooms.members import agents, directory, names
from rooms.models import Agent, Chat, Room
from rooms.work import tidying

State = Worker.State

# Announced whenever any worker changes.
WORKERS = "workers"


def every() -> QuerySet[Worker]:
    return Worker.objects.select_related("room", "worktree", "lead").order_by("pk")


def numbered(number: int) -> Worker:
    if worker := every().filter(pk=number).first():
        return worker
    raise Refused("that worker is no longer known.")


def latest(room: Room, name: str) -> Worker | None:
    return every().filter(room=room, key=names.key_of(name)).last()


def named(who: str, room: str, cwd: str) -> Worker:
    """`who` is a name in the room, or `name@room`."""
    name, label = names.split_address(who)
    known_room = directory.existing(label or room, cwd)
    if worker := latest(known_room, names.person_name(name)):
        return worker
    launched = lines.listed(each.name for each in kept().filter(room=known_room)) or "none"
    raise Refused(f"{name} was not started by `meat-proxy launch` in {known_room.label}. The workers are: {launched}.")


def kept() -> QuerySet[Worker]:
    """Those that are open, or have left a worktree. Only a name's latest launch has one."""
    return every().filter(~Q(state=State.CLOSED) | Q(worktree__isnull=False))


def change(worker: Worker, only_in: Collection[str] = (), **fields: object) -> bool:
    """False, with nothing written, if it has left the given states meanwhile."""
    with write():
        if only_in and not Worker.objects.filter(pk=worker.pk, state__in=only_in).exists():
            return False
        store(worker, **fields, changed_at=clock.now())
        changes.announce(WORKERS, changes.of_room(worker.room_id))
    return True


def note_exits() -> None:
    """A rule that a dead worker would hinder calls this first, before the write lock."""
    for worker in every().filter(state=State.RUNNING):
        if worker.has_exited:
            change(worker, [State.RUNNING], state=State.CLOSED, outcome="Its client has exited.")


def chat_of(worker: Worker) -> Chat | None:
    """The one that it has now. Clearing a chat gives it another id."""
    agent = agents.named(worker.room, worker.name)
    if agent and agent.chat and runs(worker, agent.chat):
        return agent.chat
    return Chat.objects.filter(client=worker.client, session_id=worker.session_id, machine="").first()


def running(chat: Chat) -> Worker | None:
    """The worker in whose terminal this chat is."""
    return next((worker for worker in every().filter(state=State.RUNNING) if chat_of(worker) == chat), None)


def runs(worker: Worker, chat: Chat) -> bool:
    if chat.machine or chat.client != worker.client:
        return False
    is_its_process = chat.pid is not None and chat.pid == worker.pid
    return is_its_process or chat.session_id == worker.session_id or is_in_worktree(chat, worker)


def is_in_worktree(chat: Chat, worker: Worker) -> bool:
    return bool(worker.worktree and not chat.machine and chat.cwd and Path(chat.cwd).is_relative_to(worker.folder))


def refuse_if_worker(chat: Chat | None, agent: Agent | None = None) -> None:
    for worker in every().filter(state__in=[State.STARTING, State.RUNNING]):
        has_its_name = agent and (agent.room_id, agent.key) == (worker.room_id, worker.key)
        if has_its_name or (chat and (runs(worker, chat) or is_in_worktree(chat, worker))):
            raise Refused("you were launched as a worker, and a worker cannot launch others. Ask your lead.")


@receiver(lifecycle.repository_moved)
def _follow_the_repository(room: Room, machine: str, moved: Callable[[str], str], **_: object) -> None:
    for worker in [] if machine else kept().filter(room=room):
        store(worker, source=moved(worker.source))
        if worktree := worker.worktree:
            store(worktree, main=moved(worktree.main))


def forget_old() -> None:
    with write():
        long_ago = clock.now() - tidying.KEEP_FINISHED
        Worker.objects.filter(state=State.CLOSED, worktree=None, changed_at__lt=long_ago).delete()


def tell_lead(worker: Worker, text: str, *, wakes: bool) -> None:
    """Without one, it goes into the transcript."""
    if worker.lead and worker.lead.is_member:
        notices.tell(worker.lead, text, wakes=wakes)
    else:
        notices.record(worker.room, text)
