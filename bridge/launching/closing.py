"""Ending a worker's client, and removing its worktree and branch if they are certain to hold nothing of their own."""

import asyncio

from bridge.clients.capabilities import LAUNCHING
from bridge.launching import handover, own_work, preparing, requests, workers, worktrees
from bridge.launching.workers import State
from bridge.models import Worker
from rooms.core.database import in_database, write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import notices, unheard
from rooms.members import agents, chats
from rooms.models import Chat
from rooms.repositories.diffs import merging
from rooms.repositories.diffs.bases import Base

# A failure quotes the terminal's last lines, and one of them can be any length.
FAILURE_BYTES = 4_000

# Two branches with the same commits would each be deleted because the other has them.
_one_at_a_time = asyncio.Lock()


def close(worker: Worker) -> None:
    """For the human. Closing one again looks at its worktree again, as after a merge."""
    with write():
        if worker.state == State.REQUESTED:
            requests.decline(worker.pk)
        elif workers.latest(worker.room, worker.name) != worker:
            raise Refused(f"{worker.name} has been launched again since.")
        elif worker.state != State.CLOSING:
            never_began = worker.state in Worker.ON_ITS_WAY and not worker.resumes
            session_id = "" if never_began else worker.session_id
            workers.change(worker, state=State.CLOSING, held_up="", failure="", session_id=session_id)


def fail(worker: Worker, why: str) -> None:
    failure = limits.storable(limits.shortened(why, FAILURE_BYTES))
    # A chat that never began, or that its client would not open, is not tried again.
    session_id = "" if worker.state == State.STARTING or not worker.resumes else worker.session_id
    workers.change(worker, Worker.ON_ITS_WAY, state=State.CLOSING, held_up="", failure=failure, session_id=session_id)


async def carry_out(worker: Worker) -> None:
    chat = await in_database(workers.chat_of, worker) if worker.tmux_session and worker.session_id else None
    advice = ""
    try:
        await in_database(_end_chat, worker, chat)  # First, or its client's end would be reported as a death.
        await _end_client(worker, chat)
        await in_database(_end_chat, worker, chat)  # Its last hooks have made it seem alive.
        await in_database(workers.change, worker, tmux_session="")
        visitor = await in_database(_visitor, worker)
        async with _one_at_a_time:
            kept_because = visitor or await asyncio.to_thread(_remove_if_certain, worker)
        if worker.worktree and kept_because.startswith((own_work.EDITED, own_work.UNTRACKED)):
            folder = worker.worktree.place.folder
            advice = await asyncio.to_thread(merging.how_to_commit, folder, Base(), f"Work of {worker.name}")
    except Refused as refusal:
        kept_because = refusal.reason.rstrip(".")
    except OSError as error:
        kept_because = str(error)
    await in_database(_finish, worker, kept_because, advice)


async def _end_client(worker: Worker, chat: Chat | None) -> None:
    if worker.tmux_session:
        await asyncio.to_thread(worker.terminal.close, worker.live_pid)
    if chat and (launching := LAUNCHING.of(worker.client)):
        await launching.stop(chat.session_id)
    for file in (worker.environment_file, preparing.orders_file(worker)):
        handover.discard(file)


def _end_chat(worker: Worker, chat: Chat | None) -> None:
    if chat:
        with write():
            chat.refresh_from_db()
            chats.end(chat, Chat.Ending.BY_HUMAN)
            workers.change(worker, session_id=chat.session_id)


def _visitor(worker: Worker) -> str:
    """Why the worktree is still in use, if another chat works in it."""
    if not worker.worktree:
        return ""
    others = Chat.objects.filter(ended_at=None, machine="").exclude(session_id=worker.session_id)
    for chat in others.filter(cwd__startswith=worker.folder):
        if workers.is_in_worktree(chat, worker) and chats.is_alive(chat):
            return f"{agents.name_of(chat, worker.room)} is working in it"
    return ""


def _remove_if_certain(worker: Worker) -> str:
    """Why it stays, or nothing."""
    if not worker.worktree:
        return ""
    place = worker.worktree.place
    if worker.made_folder and not worker.tmux_socket and not own_work.has_baseline(place.folder):
        worktrees.remove(place)  # It never had a terminal, and may be only half checked out.
    spare = own_work.left_by_setup(place.folder, has_failed=bool(worker.failure)) if worker.made_folder else ()
    if held := own_work.held_by(place, spare):
        return held
    worktrees.remove(place)
    worktrees.remove_branch(place)
    return ""


def _finish(worker: Worker, kept_because: str, advice: str) -> None:
    with write():
        if not worker.failure:
            _settle_needs(worker)
        outcome = "\n".join(filter(None, [_outcome(worker, kept_because), advice]))
        workers.change(worker, state=State.CLOSED, made_folder=False, outcome=outcome)
        if worker.worktree and not kept_because:
            worker.worktree.delete()
        if worker.failure and worker.lead:  # Not with the terminal's lines, which are not the server's own words.
            workers.tell_lead(worker, f"{worker.name} did not start, and the human has been told why.", wakes=True)
        elif not worker.failure:
            notices.record(worker.room, f"The human closed {worker.name}.")


def _settle_needs(worker: Worker) -> None:
    """The human, who has closed it, need not be told that it is gone. Its mail stays for a launch that resumes it."""
    agent = agents.named(worker.room, worker.name)
    if agent and not agent.is_member:
        unheard.dismiss(agent, limits.MAX_ID)
        if agent.chat:
            chats.trouble_over(agent.chat)


def _outcome(worker: Worker, kept_because: str) -> str:
    if not (worktree := worker.worktree):
        return kept_because and f"Its client may still be running: {kept_because}."
    if kept_because:
        return limits.storable(f"Kept {worktree.folder} and the branch {worktree.branch}, because {kept_because}.")
    return f"Removed {worktree.folder} and the branch {worktree.branch}, which held nothing of their own."
