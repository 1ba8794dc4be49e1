"""The apps whose chats can be read, and finding a project or a chat in one."""

import unicodedata
from collections.abc import Callable
from pathlib import Path

from bridge.clients.capabilities import TRANSCRIPTS
from bridge.clients.registry import CLIENTS
from bridge.transcripts.saved_chat import Activity, App, SavedChat
from rooms.home.refused import Refused
from rooms.repositories import checkouts, volumes

# Fewer characters of an id would match by accident.
ID_PREFIX = 8
CHOICES_SHOWN = 10


def apps() -> dict[str, App]:
    return {app.name: app for transcripts in TRANSCRIPTS.all().values() for app in transcripts.APPS}


def app_choices() -> str:
    *others, last = (f"{app.name} ({app.hint})" if app.hint else app.name for app in apps().values())
    return f"{', '.join(others)} or {last}"


def app_named(written: str) -> App:
    name = _key(written).replace("-", "_").replace(" ", "_")
    if app := apps().get(name):
        return app
    if name in CLIENTS:
        TRANSCRIPTS.require(name)
    raise Refused(f"there is no app {written[:40]!r}. Use {app_choices()}.")


async def activity(app: App, chat: SavedChat) -> Activity:
    return (await TRANSCRIPTS.require(app.client).activities([chat]))[0]


def chats_of(app: App, project: str = "", cwd: str = "") -> list[SavedChat]:
    """Newest first. A project is a folder's path, or its name."""
    chats = sorted(app.chats(), key=lambda chat: chat.updated, reverse=True)
    if not project.strip():
        return chats
    folder = folder_named(project, chats, cwd)
    spellings = {written for written in {chat.cwd for chat in chats} if volumes.real(written) == folder}
    return [chat for chat in chats if chat.cwd in spellings]


def folder_named(project: str, chats: list[SavedChat], cwd: str) -> Path:
    project = project.strip()
    if checkouts.is_path(project):
        return checkouts.real_path(project, cwd)
    known = list(dict.fromkeys(chat.cwd for chat in chats))
    found = sorted({volumes.real(folder) for folder in known if _key(Path(folder).name) == _key(project)})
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
        lambda chat: len(wanted) >= ID_PREFIX and _key(chat.id).startswith(wanted),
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
    others = " or ".join(name for name in apps() if name != app.name)
    return f"{app.name} has no chats on this machine: it is not installed, or has not been used. Try {others}."


def _choices(lines: list[str]) -> str:
    more = [f"and {len(lines) - CHOICES_SHOWN} more"] if len(lines) > CHOICES_SHOWN else []
    return "".join(f"\n  {line}" for line in [*lines[:CHOICES_SHOWN], *more])


def _key(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
