"""The processes behind a chat of the shared app-server: that server, and the window that shows the chat.

Codex does not say which window that is, and keeps the thread for a minute after it has gone. So each chat has the
windows that may be its own, and has died at once only if all of them were killed. Otherwise that shows as it closes.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

import psutil

from bridge.clients.codex import app_server, processes
from bridge.clients.codex.processes import Process
from bridge.clients.contract import Json, table_in, text_in
from bridge.troubles.conditions import count
from rooms.home import limits
from rooms.home.processes import UNREADABLE
from rooms.home.refused import Refused
from rooms.models import Chat
from rooms.needs.places import TMUX_VARIABLES

# A window starts its thread within this many seconds of its own start, unless it first asks the person something.
STARTS_THREAD_S = 10
# Codex gives a thread's start in whole seconds, and so does the system its own.
CLOCK_SLACK_S = 2
SERVER_KILLED, WINDOW_KILLED = "Codex's app-server was killed.", "Its window was killed."


@dataclass
class Host:
    thread_id: str
    last_prompt: datetime | None
    thread: Json
    server: Process | None = None
    windows: list[Process] = field(default_factory=list)
    # Where tmux shows it. Empty unless only one window can be its own.
    tmux: dict[str, str] = field(default_factory=dict)
    # How the chat died, until a process has taken the lost one's place.
    _death: str = ""

    @property
    def has_just_died(self) -> bool:
        return not self._death and bool(self.death())

    @property
    def rollout(self) -> str:
        return text_in(self.thread, "path")

    def find_processes(self) -> None:
        running = processes.running()
        self.server = next((each for each in running if self.thread_id in each.threads), None)
        self.windows = self._its_own([each for each in running if each.is_window])
        self.tmux = _tmux_of(self.windows[0]) if len(self.windows) == 1 else {}

    def death(self) -> str:
        """Empty while it lives, and also after /quit, for which a hook comes in time."""
        if self._death:
            self._look_for_successors()
        elif self.server and self.server.was_killed():
            self._death = SERVER_KILLED
        elif self.windows and all(window.was_killed() for window in self.windows):
            self._death = WINDOW_KILLED
        return self._death

    def has_lost_a_window(self) -> bool:
        """One that may be its own was killed, and none has quit. If the chat then closes, that one was its own."""
        gone = [window for window in self.windows if not window.is_running()]
        return bool(gone) and all(window.was_killed() for window in gone)

    def _look_for_successors(self) -> None:
        running = processes.running()
        if self._death == SERVER_KILLED:
            is_back = any(self.thread_id in each.threads for each in running)
        else:
            is_back = any(each.is_window and self._may_have_resumed(each) for each in running)
        if is_back:
            self._death = ""
            self.find_processes()

    def _its_own(self, windows: list[Process]) -> list[Process]:
        if named := [window for window in windows if self.thread_id in window.argv]:
            return named
        if self.thread.get("originator") != "codex-tui":  # It may never have had one.
            return []
        created = count(self.thread.get("createdAt")) or 0
        here = [window for window in windows if window.cwd == self.thread.get("cwd")] or windows
        just_before = [each for each in here if -CLOCK_SLACK_S <= created - each.created <= STARTS_THREAD_S]
        return just_before or here

    def _may_have_resumed(self, window: Process) -> bool:
        is_new = window.created > max(lost.created for lost in self.windows)
        resumes_one_here = "resume" in window.argv and window.cwd == self.thread.get("cwd")
        return self.thread_id in window.argv or (is_new and resumes_one_here)


def _tmux_of(window: Process) -> dict[str, str]:
    with suppress(*UNREADABLE):
        found = psutil.Process(window.pid).environ()
        return {name: limits.storable(found[name]) for name in TMUX_VARIABLES if name in found}
    return {}


_known: dict[str, Host] = {}


def of(chat: Chat) -> Host | None:
    return _known.get(chat.session_id)


async def get_to_know(chats: Sequence[Chat]) -> None:
    """Find the processes of each chat that is new, or has had a prompt since: it may be in another window by now."""
    for thread_id in _known.keys() - {chat.session_id for chat in chats}:
        del _known[thread_id]
    for chat in chats:
        if (known := of(chat)) and known.last_prompt != chat.prompted_at and known.has_just_died:
            known.last_prompt = chat.prompted_at
        if not known or known.last_prompt != chat.prompted_at:
            host = Host(chat.session_id, chat.prompted_at, known.thread if known else await _thread(chat.session_id))
            await asyncio.to_thread(host.find_processes)
            _known[chat.session_id] = host


async def _thread(thread_id: str) -> Json:
    with suppress(Refused):
        async with app_server.daemon() as codex:
            return table_in(await codex.request("thread/read", threadId=thread_id), "thread")
    return {}
