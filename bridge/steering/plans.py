"""Working out, from the clients' files, where a request would go and what that chat may do. Nothing is written here."""

import asyncio
import os

from bridge.clients.capabilities import DESKTOP, GOALS, IMAGES, STEERING, TRANSCRIPTS
from bridge.clients.shared.programs import find_program
from bridge.desktop import driver
from bridge.models import Job
from bridge.steering.rights import Rights
from bridge.transcripts import catalog
from bridge.transcripts.saved_chat import Activity, App, SavedChat, as_title
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.mail.drafts import check_text
from rooms.repositories import checkouts


async def message(app: App, text: str, chat: str, project: str, send_now: bool, mode: str, cwd: str) -> Job:
    check_text(text)
    mode = _mode_named(app, mode)
    if chat.strip():
        saved = await asyncio.to_thread(catalog.find_chat, app, chat, project, cwd)
        job = await asyncio.to_thread(_to_existing, app, saved, await catalog.activity(app, saved), mode)
    else:
        job = await asyncio.to_thread(_to_new, app, project, mode, cwd)
        job.title = as_title(text)
    job.kind, job.text, job.send_now = Job.Kind.MESSAGE, text, send_now
    return job


def goal_change(client: str, saved: SavedChat, action: str, objective: str) -> Job:
    if action == Job.Kind.EDIT:
        if not objective.strip():
            raise Refused("edit needs an objective. Give the goal's new text.")
        check_text(objective)
    elif saved.id not in GOALS.require(client).stored_goals():
        raise Refused(f"{saved.title!r} has no goal to {action}. Give it one with action edit and an objective.")
    find_program(client)
    return _job_for(saved, STEERING.require(client).rights(saved), kind=action, text=objective.strip())


def image(client: str, prompt: str, dest_dir: str, cwd: str) -> Job:
    check_text(prompt)
    if not dest_dir.strip():
        raise Refused("dest_dir is empty. Give the folder to copy the image to.")
    destination = checkouts.real_path(dest_dir.strip(), cwd)
    nearest = next(folder for folder in (destination, *destination.parents) if os.path.exists(folder))  # noqa: PTH110
    if not nearest.is_dir():
        raise Refused(f"{nearest} is a file. Give a folder as dest_dir.")
    app = TRANSCRIPTS.require(client).APPS[0]
    job = _to_new(app, cwd or str(nearest), IMAGES.require(client).MODE, cwd)
    job.kind, job.text, job.title, job.dest_dir = Job.Kind.IMAGE, prompt, as_title(prompt), str(destination)
    return job


def _mode_named(app: App, written: str) -> str:
    known = STEERING.require(app.client).MODES
    modes = {_letters(mode): mode for mode in ("", *known)}
    if _letters(written) not in modes:
        raise Refused(f"{app.name} has no permission_mode {written[:40]!r}. Use one of: {', '.join(known)}.")
    return modes[_letters(written)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def _to_existing(app: App, saved: SavedChat, activity: Activity, mode: str) -> Job:
    steering = STEERING.require(app.client)
    rights = steering.rights(saved)
    desktop = DESKTOP.of(app.client) if config().desktop and saved.in_desktop_app else None
    by_window = desktop and desktop.needs_the_window(saved, activity)
    if activity == "closed" and not by_window:
        _check_can_open(app, saved.cwd)
        if rights and mode in ("", rights.mode):
            return _job_for(saved, rights, mode=rights.mode)
        mode = mode or steering.DEFAULT_MODE
        return _job_for(saved, steering.rights_in(mode, saved.cwd), mode=mode)
    if mode and mode != (rights and rights.mode):
        raise Refused(
            f"{saved.title!r} is open, so its permission mode is not yours to set. Leave permission_mode out."
        )
    job = _job_for(saved, rights, mode=rights.mode if rights else steering.DEFAULT_MODE)
    if by_window:
        driver.require_usable()
        if sum(chat.title == saved.title for chat in app.chats()) > 1:
            raise Refused(f"the app's window shows several chats called {saved.title!r}. Rename one of them.")
        job.runner = Job.Runner.DESKTOP
    return job


def _to_new(app: App, project: str, mode: str, cwd: str) -> Job:
    if not (project.strip() or cwd):
        raise Refused("give chat to reach an existing chat, or project (a folder) to start a new one there.")
    folder = str(catalog.folder_named(project.strip() or cwd, app.chats(), cwd))
    job = Job(app=app.name, cwd=folder, is_new_chat=True)
    if app.starts_in_window:
        if mode or not config().desktop:
            windowless = next(each for each in TRANSCRIPTS.require(app.client).APPS if not each.starts_in_window)
            raise Refused(
                f"a new {app.name} chat needs the desktop driver (MEATPROXY_DESKTOP), and takes the app's own "
                f"permission mode. Use {windowless.name} to start a chat without a window."
            )
        driver.require_usable()
        _check_folder(folder)
        job.runner = Job.Runner.DESKTOP
        return job
    _check_can_open(app, folder)
    steering = STEERING.require(app.client)
    job.mode = mode or steering.DEFAULT_MODE
    job.rights = steering.rights_in(job.mode, folder)
    job.chat_id = steering.new_chat_id()
    return job


def _check_can_open(app: App, folder: str) -> None:
    find_program(app.client)
    _check_folder(folder)


def _check_folder(folder: str) -> None:
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's raises on a long name
        raise Refused(f"there is no folder {folder} for the chat to run in. Create it, or choose another.")


def _job_for(saved: SavedChat, rights: Rights | None, **fields: str) -> Job:
    offset = saved.transcript.stat().st_size if saved.transcript else 0
    return Job(
        app=saved.app, chat_id=saved.id, title=saved.title, cwd=saved.cwd, rights=rights, offset=offset, **fields
    )
