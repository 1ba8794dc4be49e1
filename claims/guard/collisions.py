"""Two chats that edit one unclaimed file within a few minutes are told of each other."""

from collections import OrderedDict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from claims import paths
from claims.guard import memory
from claims.guard.calls import ToolCall
from rooms import clock
from rooms.mail import lines, notices
from rooms.members import agents, chats
from rooms.models import Chat

# About how long a model goes on editing a file from what it last read of it.
WINDOW = timedelta(minutes=5)


@dataclass
class Editing:
    """An unbroken run of edits to one file."""

    last_by: dict[int, datetime] = field(default_factory=dict)
    told: set[frozenset[int]] = field(default_factory=set)


_files: OrderedDict[tuple[str, str], Editing] = OrderedDict()


def note(call: ToolCall, unclaimed: list[str]) -> list[str]:
    """Record the edit and tell whoever else has just made one. Returns what to tell this chat."""
    shared: dict[int, list[str]] = {}
    for path in unclaimed:
        for other in _newly_met((call.chat.machine, path), call.chat.pk):
            shared.setdefault(other, []).append(path)
    others = [chat for chat in Chat.objects.filter(pk__in=shared) if chats.is_alive(chat)] if shared else []
    for chat in others:
        notices.tell(chat, _warning(call.chat, shared[chat.pk], chat.cwd))
    return [f"Meat Proxy: {_warning(chat, shared[chat.pk], call.cwd)}" for chat in others]


def _newly_met(file: tuple[str, str], chat_id: int) -> list[int]:
    now, editing = clock.now(), _files.pop(file, Editing())
    editing.last_by = {other: at for other, at in editing.last_by.items() if now - at < WINDOW} | {chat_id: now}
    editing.told = {pair for pair in editing.told if pair <= editing.last_by.keys()}
    met = [other for other in editing.last_by if other != chat_id and frozenset((other, chat_id)) not in editing.told]
    editing.told |= {frozenset((other, chat_id)) for other in met}
    _files[file] = editing
    if len(_files) > memory.REMEMBERED:
        _files.popitem(last=False)
    return met


def _warning(other: Chat, files: list[str], start: str) -> str:
    listed = lines.listed(paths.shown(path, start) for path in files)
    return (
        f"you and {agents.name_of(other)} have both edited {listed} in the last {clock.brief(WINDOW)}. "
        "Read it again before your next edit, and `claim` it if you have more to do there."
    )
