"""Projects, chats and turns as an agent reads them. A chat's own text is always indented or quoted."""

import asyncio
from collections import defaultdict
from datetime import timedelta
from time import time

from bridge.clients.capabilities import GOALS, TRANSCRIPTS
from bridge.transcripts import catalog, jsonl
from bridge.transcripts.saved_chat import App, Goal, SavedChat
from bridge.transcripts.turns import Turn, last_turns
from rooms import clock
from rooms.home import limits
from rooms.home.limits import shortened, storable
from rooms.home.refused import Refused
from rooms.mail import lines

DEFAULT_TURNS = 5
# Leaves room for a heading and a closing note.
HEADING_BYTES = 3_000
OBJECTIVE_CHARACTERS = 400


def projects(app: App) -> str:
    by_folder: dict[str, list[SavedChat]] = defaultdict(list)
    for chat in catalog.chats_of(app):
        by_folder[chat.cwd].append(chat)
    rows = [
        f"{lines.indent(folder)}: {len(chats)} chat{'s' * (len(chats) > 1)}, last active {_age(chats[0])}"
        for folder, chats in by_folder.items()
    ]
    return _page(rows, len(rows), "projects are not shown") or catalog.no_chats(app)


async def chats(app: App, project: str, cwd: str) -> str:
    found = await asyncio.to_thread(catalog.chats_of, app, project, cwd)
    if not found:
        return f"{app.name} has no chats in {project}. See `list_projects`." if project else catalog.no_chats(app)
    page = found[: limits.PAGE]
    goals = await goals_of(app)
    rows = [
        _describe(chat, activity, f"goal {goals[chat.id].status}" if chat.id in goals else "")
        for chat, activity in zip(page, await TRANSCRIPTS.require(app.client).activities(page), strict=True)
    ]
    return _page(rows, len(found), "older chats are not shown. `read_chat` finds one by its title")


async def read(app: App, written: str, last: int) -> str:
    if not 1 <= last <= limits.PAGE:
        raise Refused(f"last must be from 1 to {limits.PAGE} turns, not {last}.")
    chat = await asyncio.to_thread(catalog.find_chat, app, written)
    activity = await catalog.activity(app, chat)
    heading = [_describe(chat, activity)]
    if goal := (await goals_of(app)).get(chat.id):
        heading.append(lines.indent(shortened(str(goal), OBJECTIVE_CHARACTERS)))
    unread = jsonl.Unread()
    turns = await asyncio.to_thread(turns_of, app, chat, last, unread)
    told = [fitted(_tell(turn, running=turn is turns[-1] and activity != "closed")) for turn in turns]
    kept = lines.fitting((f"{text}\n" for text in reversed(told)), _text_bytes() + 2)[::-1]
    if len(kept) < len(told):
        heading.append(f"[{len(told) - len(kept)} earlier turns do not fit in one result.]")
    if unread.too_long:
        heading.append(f"[Lines over {jsonl.LINE_BYTES // 2**20} MiB were passed over: {unread.too_long}.]")
    if unread.lacks_its_start:
        heading.append("[Its earlier turns are in a file that is gone.]")
    if unread.beyond_reach:
        heading.append(f"[Only the last {jsonl.SCAN_BYTES // 2**20} MiB of its transcript were read.]")
    nothing = "No message could be read." if unread.too_long or unread.beyond_reach else "It has no messages yet."
    return "\n".join([*heading, "", *(kept or [nothing])]).rstrip()


async def goals_of(app: App) -> dict[str, Goal]:
    goals = GOALS.of(app.client)
    return await asyncio.to_thread(goals.stored_goals) if goals else {}


def turns_of(app: App, chat: SavedChat, count: int, unread: jsonl.Unread) -> list[Turn]:
    transcripts = TRANSCRIPTS.require(app.client)
    try:
        return last_turns(transcripts.newest_first(chat, unread), count)
    except OSError as error:
        raise Refused(f"{chat.transcript} cannot be read: {error.strerror}. Check its permissions.") from None


def fitted(text: str) -> str:
    """Text that fits in one result. Its middle goes first."""
    text = storable(text)
    limit = min(len(text), _text_bytes())
    while len((short := shortened(text, limit)).encode()) > _text_bytes():
        limit = limit * 9 // 10
    return short


def _text_bytes() -> int:
    return limits.result_bytes.get() - HEADING_BYTES


def _tell(turn: Turn, *, running: bool) -> str:
    said = [("asked", prompt) for prompt in turn.prompts]
    if turn.outcome == "completed":
        said.append(("answer", turn.answer or "(none)"))
    else:
        said += [("step", step) for step in turn.steps]
        said += [("last said", turn.answer)] if turn.answer else []
        said.append(("no answer", turn.error or turn.outcome or ("not finished yet" if running else "it stopped")))
    return "\n".join(f"{label}: {lines.indent(text.strip())}" for label, text in said)


def _describe(chat: SavedChat, activity: str, goal: str = "") -> str:
    state = ", ".join(filter(None, ("idle (closed)" if activity == "closed" else activity, goal, _age(chat))))
    return f"{chat.id} {chat.title!r} [{state}] {lines.indent(chat.cwd)}"


def _age(chat: SavedChat) -> str:
    return f"{clock.brief(timedelta(seconds=max(0, time() - chat.updated)))} ago"


def _page(rows: list[str], total: int, rest: str) -> str:
    shown = lines.fitting(map(fitted, rows[: limits.PAGE]), _text_bytes())
    return "\n".join([*shown, *([f"[{total - len(shown)} {rest}.]"] if total > len(shown) else [])])
