"""The apps whose chats can be read, and finding a project or a chat in one."""

import unicodedata
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from bridge.clients import jsonl
from bridge.clients.claude import chats as claude
from bridge.clients.claude import transcript
from bridge.clients.codex import chats as codex
from bridge.clients.codex import rollout, sandbox
from bridge.clients.rights import Level, Rights
from bridge.clients.saved_chat import Activity, SavedChat
from bridge.clients.turns import Entry
from rooms.home.refused import Refused
from rooms.repositories import checkouts

# Fewer characters of an id would match by accident.
ID_PREFIX = 8
CHOICES_SHOWN = 10


class App(NamedTuple):
    name: str
    runtime: str  # As its hooks and tool calls name it.
    chats: Callable[[], list[SavedChat]]
    activities: Callable[[list[SavedChat]], Awaitable[list[Activity]]]
    saved_chat: Callable[[str], SavedChat | None]
    needles: tuple[bytes, ...]
    entries: Callable[[jsonl.Row], list[Entry]]
    newest_first: Callable[[Path, jsonl.Unread], Iterator[Entry]]
    modes: Mapping[str, Level]
    default_mode: str
    rights: Callable[[SavedChat], Rights | None]
    rights_in: Callable[[str, str], Rights | None]

    async def activity(self, chat: SavedChat) -> Activity:
        return (await self.activities([chat]))[0]


CODEX = App(
    name="codex",
    runtime="codex",
    chats=codex.saved_chats,
    activities=codex.activities,
    saved_chat=codex.saved_chat,
    needles=rollout.NEEDLES,
    entries=rollout.entries,
    newest_first=rollout.newest_first,
    modes=sandbox.MODES,
    default_mode=sandbox.DEFAULT_MODE,
    rights=sandbox.rights,
    rights_in=sandbox.rights_in,
)
CLAUDE_CLI = App(
    name="claude_cli",
    runtime="claude",
    chats=claude.cli_chats,
    activities=claude.activities,
    saved_chat=claude.saved_chat,
    needles=transcript.NEEDLES,
    entries=transcript.entries,
    newest_first=transcript.newest_first,
    modes=claude.MODES,
    default_mode=claude.DEFAULT_MODE,
    rights=claude.rights,
    rights_in=claude.rights_in,
)
CLAUDE_CODE = CLAUDE_CLI._replace(name="claude_code", chats=claude.desktop_chats)
APPS = {app.name: app for app in (CODEX, CLAUDE_CODE, CLAUDE_CLI)}


def app_named(written: str) -> App:
    if app := APPS.get(_key(written).replace("-", "_").replace(" ", "_")):
        return app
    raise Refused(
        f"there is no app {written[:40]!r}. Use codex, claude_code (the desktop app's Code tab) or claude_cli."
    )


def chats_of(app: App, project: str = "", cwd: str = "") -> list[SavedChat]:
    """Newest first. A project is a folder's path, or its name."""
    chats = sorted(app.chats(), key=lambda chat: chat.updated, reverse=True)
    if not project.strip():
        return chats
    folder = folder_named(project, chats, cwd)
    spellings = {written for written in {chat.cwd for chat in chats} if Path(written).resolve() == folder}
    return [chat for chat in chats if chat.cwd in spellings]


def folder_named(project: str, chats: list[SavedChat], cwd: str) -> Path:
    project = project.strip()
    if checkouts.is_path(project):
        return checkouts.real_path(project, cwd)
    known = list(dict.fromkeys(chat.cwd for chat in chats))
    found = sorted({Path(folder).resolve() for folder in known if _key(Path(folder).name) == _key(project)})
    if len(found) > 1:
        raise Refused(f"several projects are called {project!r}. Give one path:{_choices(list(map(str, found)))}")
    if not found:
        raise Refused(f"no project is called {project[:200]!r}. Give a folder's path, or see `list_projects`.")
    return found[0]


def find_chat(app: App, written: str, project: str = "", cwd: str = "") -> SavedChat:
    """By id, by whole title, by the start of an id, or by part of a title: the first of these that any chat fits."""
    wanted = _key(written)
    if not wanted:
        raise Refused("chat is empty. Give an id or a title from `list_chats`.")
    chats = chats_of(app, project, cwd)
    tests: tuple[Callable[[SavedChat], bool], ...] = (
        lambda chat: _key(chat.id) == wanted,
        lambda chat: _key(chat.title) == wanted,
        lambda chat: len(wanted) >= ID_PREFIX and chat.id.startswith(wanted),
        lambda chat: wanted in _key(chat.title),
    )
    for fits in tests:
        match [chat for chat in chats if fits(chat)]:
            case [chat]:
                return chat
            case [_, *_] as several:
                choices = _choices([f"{chat.id} {chat.title!r} in {chat.cwd}" for chat in several])
                raise Refused(f"{len(several)} {app.name} chats match {written[:200]!r}. Give one id:{choices}")
    if not chats and not project.strip():
        raise Refused(no_chats(app))
    raise Refused(f"no {app.name} chat has the id or title {written[:200]!r}. `list_chats` shows them.")


def no_chats(app: App) -> str:
    others = " or ".join(name for name in APPS if name != app.name)
    return f"{app.name} has no chats on this machine: it is not installed, or has not been used. Try {others}."


def _choices(lines: list[str]) -> str:
    more = [f"and {len(lines) - CHOICES_SHOWN} more"] if len(lines) > CHOICES_SHOWN else []
    return "".join(f"\n  {line}" for line in [*lines[:CHOICES_SHOWN], *more])


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
