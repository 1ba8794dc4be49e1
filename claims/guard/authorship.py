"""Which agent made a stash or a commit. Git does not know, since all of them go by the person's name.

A command that may make one has git's latest entries listed before it and after it. The new ones are its agent's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q

from claims.guard.calls import ToolCall
from claims.guard.history import Entries, Entry
from claims.models import Made
from rooms import clock
from rooms.core.database import write
from rooms.members import agents, chats
from rooms.models import Chat

# A stash outlives its chat, and is the only copy of its work. After this long it has been forgotten.
REMEMBERED = timedelta(days=7)
INSTEAD = {
    "stash": "All worktrees share one stash. Find your own in `git stash list` and name it, as in `stash@{1}`.",
    "commit": "Make a new commit instead.",
}


@dataclass
class Making:
    """A call that is still running, with git's latest entries as they were before it."""

    call: ToolCall
    before: list[Entries]

    def may_have_made(self, entry: Entry, among: Entries) -> bool:
        return any(
            (each.kind, each.repository) == (among.kind, among.repository)
            and (each.kind == "stash" or among.checkout in ("", each.checkout))
            and entry.at >= each.listed_at
            and entry not in each.entries
            for each in self.before
        )


_running: dict[tuple[int, str], Making] = {}


def begin(call: ToolCall, before: list[Entries]) -> None:
    """A chat that has joined no room is followed only so that its commit is not taken for an agent's."""
    if before and (_running or agents.members_of(call.chat)):
        _running[call.chat.pk, call.id] = Making(call, [each for each in before if not each.doubt])


def running(chat: Chat, call_id: str) -> Making | None:
    return _running.get((chat.pk, call_id))


def finish(making: Making, after: list[Entries]) -> None:
    call = making.call
    _running.pop((call.chat.pk, call.id), None)
    new = [(among, entry) for among in after for entry in among.entries if making.may_have_made(entry, among)]
    if not new:
        return
    with write():
        for among, entry in new:
            if _names(call, entry) or not any(_names(other.call, entry) for other in _others(call)):
                where = {"machine": call.chat.machine, "repository": among.repository, "commit": entry.id}
                what = {"chat": call.chat, "kind": among.kind, "checkout": among.checkout, "likeness": entry.likeness}
                Made.objects.get_or_create(**where, defaults=what)


def abandon(chat: Chat) -> None:
    """The turn is over. A call that the person refused or interrupted has had no end of its own."""
    for key in [key for key in _running if key[0] == chat.pk]:
        del _running[key]


def forget_old() -> None:
    with write():
        Made.objects.filter(at__lt=clock.now() - REMEMBERED).delete()


def refusal(call: ToolCall, undone: list[Entries]) -> str:
    """Why the call must not happen, if it would take away what another agent made. It only reads."""
    for among in undone:
        for maker, entry in _makers(call, among):
            is_there = chats.is_alive(maker)
            is_guarded = (is_there or among.kind == "stash") and maker.agents.exists()
            if is_guarded and maker.identity != call.chat.identity:
                who = agents.name_of(maker)
                what = f"would take away {among.kind} {entry.id[:7]} ({entry.subject!r}), which" if entry else ""
                what = what or f"could not be checked, because {among.doubt}, and may take away a {among.kind} that"
                ask = f"ask {who} (meat-proxy `send`)" if is_there else "ask the human, since that chat has ended"
                return f"Meat Proxy: `{among.command}` {what} {who} made. {INSTEAD[among.kind]} Or {ask}."
    return ""


def _makers(call: ToolCall, among: Entries) -> Iterator[tuple[Chat, Entry | None]]:
    rows = Made.objects.select_related("chat").filter(
        machine=call.chat.machine, repository=among.repository, kind=among.kind, at__gte=clock.now() - REMEMBERED
    )
    rows = rows.filter(checkout=among.checkout) if among.checkout else rows
    if among.doubt:
        yield from ((row.chat, None) for row in rows)
        return
    ids, likenesses = [entry.id for entry in among.entries], [entry.likeness for entry in among.entries]
    found = list(rows.filter(Q(commit__in=ids) | Q(likeness__in=likenesses)).order_by("pk"))
    makers = {row.commit: row.chat for row in found}
    if among.kind == "commit":  # A rebase gives it another id.
        makers |= {row.likeness: row.chat for row in found}
    for entry in among.entries:
        if maker := makers.get(entry.id) or makers.get(entry.likeness):
            yield maker, entry
        else:
            yield from ((other.call.chat, entry) for other in _others(call) if other.may_have_made(entry, among))


def _others(call: ToolCall) -> list[Making]:
    here = (each for each in list(_running.values()) if each.call.chat.machine == call.chat.machine)
    return [each for each in here if each.call.chat.identity != call.chat.identity]


def _names(call: ToolCall, entry: Entry) -> bool:
    """Of two calls that ran at once, the one with the message in its text made it."""
    return entry.subject.rpartition(": ")[2] in call.command
