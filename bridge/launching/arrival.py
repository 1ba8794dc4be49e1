"""Knowing a worker's chat by its first hook, and making it a member under the worker's name."""

from pathlib import Path

from bridge.launching import briefing, closing, workers
from bridge.launching.workers import State
from bridge.models import Worker
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.mail import notices
from rooms.members.callers import Caller
from rooms.models import Chat
from rooms.repositories import volumes
from rooms.work import joining


def admit_if_worker(chat: Chat, prompt: str) -> str:
    """What to tell the chat, if it is one that a launch waits for."""
    expected = workers.every().filter(state__in=Worker.IN_TERMINAL, client=chat.client)
    worker = None if chat.machine else next((each for each in expected if _is_its_chat(each, chat, prompt)), None)
    return briefing.introduction(worker) if worker and _admit(worker, chat) else ""


def admit_if_heard_from(worker: Worker) -> bool:
    """Its first hooks are lost if the server is down, and any later one then has to do."""
    if worker.state != State.STARTING:
        return False
    heard = Chat.objects.filter(client=worker.client, machine="", ended_at=None, hooked_at__gt=worker.changed_at)
    chat = next((each for each in heard.filter(busy=True) if _is_its_chat(worker, each, "")), None)
    if chat and _admit(worker, chat):
        notices.tell(chat, briefing.introduction(worker))
    return chat is not None


def _is_its_chat(worker: Worker, chat: Chat, prompt: str) -> bool:
    if chat.session_id == worker.session_id:
        return True
    if (worker.session_id and worker.is_here) or not chat.cwd or volumes.real(chat.cwd) != Path(worker.folder):
        return False
    if worker.is_here:  # The person's own chats start there too.
        return prompt.split() == worker.prompt.split()
    return not chat.agents.filter(left_at=None).exclude(key=worker.key).exists()


def _admit(worker: Worker, chat: Chat) -> bool:
    try:
        joining.enter(Caller(chat, worker.folder, is_launched=True), worker.name, worker.room.label)
    except Refused as refusal:
        closing.fail(worker, f"it could not join the room: {refusal.reason}")
        return False
    with write():
        arrived = {"state": State.RUNNING, "session_id": chat.session_id, "held_up": "", "made_folder": False}
        if not workers.change(worker, Worker.IN_TERMINAL, **arrived):
            return False
        workers.tell_lead(worker, f"{worker.name} has started in {worker.folder}.", wakes=False)
    briefing.give_task(worker)
    return True
