"""Checking a launch before anything is made for it, and entering it for the server's loop to carry out."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bridge.clients import registry
from bridge.clients.capabilities import LAUNCHING
from bridge.clients.shared.programs import find_program, find_tmux
from bridge.launching import briefing, handover, workers, worktrees
from bridge.launching.workers import State
from bridge.models import Worker
from rooms.core import changes
from rooms.core.database import write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import agents, chats, directory, names, pauses
from rooms.models import Agent, Chat, Room

# As the vendors write them, with no dash first to pass for a flag.
MODEL = re.compile(r"\w[\w.:/@\[\]+-]{0,199}")


class Wish(NamedTuple):
    name: str
    client: str
    # A folder of the checkout to launch from.
    folder: str
    prompt: str = ""
    task: str = ""
    model: str = ""
    base: str = ""
    here: bool = False


class Plan(NamedTuple):
    wish: Wish
    address: directory.Address
    # Not saved yet, and without a room.
    worker: Worker


def checked(wish: Wish, environment: Mapping[str, str] | None = None) -> Plan:
    """It runs git, so keep it off the database's thread. `environment` is that of the person's terminal."""
    client = registry.named(wish.client.strip().lower()).name
    launching, name, model = LAUNCHING.require(client), names.agent_name(wish.name), wish.model.strip()
    _check_words(wish, model)
    source = worktrees.checkout_at(Path(wish.folder)).root
    find_tmux()
    find_program(launching.PROGRAM, environment)
    base = worktrees.Base("", "") if wish.here else worktrees.base_at(source, wish.base.strip())
    worker = Worker(
        name=name, key=names.key_of(name), client=client, model=model, source=str(source), is_here=wish.here,
        base_commit=base.commit, base_branch=base.branch,
    )  # fmt: skip
    return Plan(wish, directory.address_of(str(source)), worker)


def enter(plan: Plan, environment: Mapping[str, str] | None = None) -> Worker:
    """For the human."""
    clear_the_name(plan)
    plan.worker.environment_file = handover.keep(environment) if environment else ""
    try:
        return save(plan)
    except Refused:
        handover.discard(plan.worker.environment_file)
        raise


def clear_the_name(plan: Plan) -> None:
    """Of a worker or a chat that has died. Call it before the write lock."""
    workers.note_exits()
    chats.end_the_dead(agents__key=plan.worker.key)
    earlier = (room := directory.find(plan.address)) and workers.latest(room, plan.worker.name)
    if earlier and earlier.state == State.CLOSED and earlier.tmux_session:
        # A client's shared process holds a chat for a while after its terminal has gone.
        chat = workers.chat_of(earlier)
        if chat and not chat.pid:
            chats.end(chat, Chat.Ending.CLOSED)


def save(plan: Plan) -> Worker:
    wish, worker = plan.wish, plan.worker
    with write():
        room = worker.room = directory.open_room(plan.address)
        earlier = workers.latest(room, worker.name)
        refuse_if_unwelcome(room, worker.name, earlier)
        if earlier:
            _follow(earlier, worker, wish)
        worker.task = briefing.task_number(worker, wish.task)
        worker.prompt = briefing.first_prompt(worker, wish.prompt)
        _refuse_if_mistakable(worker)
        worker.save()
        changes.announce(workers.WORKERS, changes.of_room(room.pk))
    return worker


def refuse_if_unwelcome(room: Room, name: str, earlier: Worker | None) -> None:
    if earlier and earlier.state == State.REQUESTED:
        raise Refused(f"a worker named {name} has been asked for already, and waits for the human's approval.")
    if earlier and earlier.state != State.CLOSED:
        raise Refused(
            f"the name {name} is taken by a worker that is {earlier.state}. Choose another name, or end that one "
            "with `meat-proxy retire NAME --close`."
        )
    agent = agents.named(room, name)
    if agent and agent.is_active:
        raise Refused(f"the name {name} is taken by another chat in {room.label}. Choose another name.")
    names.refuse_if_lookalike(name, room.agents.filter(left_at=None).values_list("name", flat=True))
    if pauses.covering(agent or Agent(room=room)):
        raise Refused(f"the human has paused {room.label} or {name}, so the worker could do nothing. Resume first.")


def _check_words(wish: Wish, model: str) -> None:
    if wish.prompt.strip() and wish.task.strip():
        raise Refused("give a prompt or a task, not both. Put what the prompt says into the task's brief.")
    if "\0" in wish.prompt or limits.storable(wish.prompt) != wish.prompt:
        raise Refused("the prompt is not plain text: it has a NUL character, or is not UTF-8.")
    if len(wish.prompt.encode()) > limits.BODY_BYTES:
        raise Refused(f"the prompt is over {limits.BODY_BYTES // 1024} KiB. Put it in a file and give the path.")
    if model and not MODEL.fullmatch(model):
        raise Refused(f"{model[:60]!r} is not a model's name. Give it as the client's own --model takes it.")
    if wish.here and wish.base.strip():
        raise Refused("--base is where a new worktree begins, and --here makes none. Leave one of them out.")


def _follow(earlier: Worker, worker: Worker, wish: Wish) -> None:
    """Take over the worktree that the name's last launch left, and its chat."""
    if earlier.worktree and (wish.here or wish.base.strip()):
        raise Refused(
            f"{worker.name} still has its worktree, {earlier.folder}. Launch it without --here and --base to go on "
            "there, or choose another name."
        )
    is_same_place = bool(earlier.worktree) or (earlier.is_here and wish.here and earlier.source == worker.source)
    # A chat may keep the permissions that it had, so one that a lead asks for is resumed only with the same.
    is_same_chat = is_same_place and earlier.client == worker.client and worker.mode in ("", earlier.mode)
    if is_same_chat and earlier.session_id and registry.named(worker.client).resumes_with_a_prompt:
        chat = workers.chat_of(earlier)
        worker.session_id, worker.resumes = chat.session_id if chat else earlier.session_id, True
    if earlier.worktree:
        worker.worktree, worker.port = earlier.worktree, earlier.port
        worker.base_commit, worker.base_branch = earlier.base_commit, earlier.base_branch
    workers.change(earlier, worktree=None, failure_seen=True)


def _refuse_if_mistakable(worker: Worker) -> None:
    """In a shared checkout, a chat whose id is not known beforehand is told by its prompt alone."""
    alike = Worker.objects.filter(
        state__in=Worker.ON_ITS_WAY, is_here=True, source=worker.source, client=worker.client, prompt=worker.prompt
    )
    if worker.is_here and (other := alike.first()):
        raise Refused(f"{other.name} is starting here with the same prompt. Launch again once it has started.")
