"""Asking the human for a secret, a sudo password or a text."""

import asyncio
import json
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from meatproxy_site.mcp import cancels
from meatproxy_site.mcp.tools import Answer, as_caller
from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database
from rooms.core.tools import ACTS, WRITES, tool
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.members import pauses
from rooms.work import pausing
from secrets_gate import commands, requests
from secrets_gate.commands import Asker
from secrets_gate.dispatch import no_window, require_window
from secrets_gate.models import SecretRequest
from secrets_gate.question import Question

Purpose = Annotated[str, Field(description="One line that the human decides by")]
Argv = Annotated[list[str], Field(description="Program and arguments; no shell")]
Via = Annotated[str, Field(json_schema_extra={"enum": ["stdin", "env"]})]


@tool("human", ACTS, is_work=True)
async def run_with_secret(purpose: Purpose, argv: Argv, via: Via, env_name: str = "", cwd: str = "") -> Answer:
    """Run one command with a secret that the human types in a window, given on stdin or in env_name. You get the
    exit code and redacted output. Never ask for a secret in the chat."""
    return await _ask(lambda asker: commands.with_secret(asker, purpose, argv, via, env_name, cwd))


@tool("human", ACTS, is_work=True)
async def run_with_sudo(argv: Argv, server: str = "", cwd: str = "") -> Answer:
    """Run one command as root, here or on `server` (a host from ~/.ssh/config or ssh-manager), once the human
    enters the sudo password in a window. Leave `sudo` out of argv."""
    return await _ask(lambda asker: commands.with_sudo(asker, argv, server, cwd))


@tool("human", WRITES)
async def ask_user(purpose: Purpose, draft: str = "") -> Answer:
    """Open a draft in the human's editor and return the text that they leave. Not for secrets."""
    return await _ask(lambda asker: commands.draft(asker, purpose, draft))


@tool("human", WRITES)
async def ask_user_async(purpose: Purpose, draft: str = "") -> Answer:
    """As ask_user, but returns a reply_id at once, for read_reply."""
    request = await _open(lambda asker: commands.draft(asker, purpose, draft))
    return _answer({"status": "pending", "reply_id": request.reply_id})


@tool("human", WRITES)
async def read_reply(reply_id: str, wait_s: float = limits.DEFAULT_WAIT_S) -> Answer:
    """Collect a `pending` text or command, waiting up to wait_s seconds (at most 600; 0 only checks)."""
    limits.checked_timeout(wait_s, "wait_s")
    return _answer(await _collect(reply_id, wait_s))


async def _open(build: Callable[[Asker], Question]) -> SecretRequest:
    caller, asker = await as_caller(lambda caller: (caller, requests.asker(caller)))
    question = await asyncio.to_thread(build, asker)
    if earlier := await in_database(requests.identical, caller, question):
        return earlier
    await require_window(caller)
    return await in_database(requests.open_or_join, caller, question)


async def _ask(build: Callable[[Asker], Question]) -> Answer:
    request = await _open(build)
    with cancels.undone_by(lambda: in_database(requests.withdraw, request.reply_id)):
        result = await _collect(request.reply_id, limits.DEFAULT_WAIT_S)
    if request.finished_at:
        age = clock.age(request.finished_at)
        result["detail"] = f"This is the result of an identical call, {age} ago. {result.get('detail', '')}".strip()
    return _answer(result)


async def _collect(reply_id: str, seconds: float) -> dict[str, Any]:
    chat = await as_caller(lambda caller: caller.chat)

    def finished() -> SecretRequest | None:
        request = requests.find(reply_id)
        if request.is_open and chat and (pause := pauses.of_chat(chat)):
            pausing.note_stopped(chat)
            raise Refused(f"{pauses.explanation(pause)} The request stands: call read_reply({reply_id!r}) afterwards.")
        return None if request.is_open else request

    # Reading and collecting are two steps, so that every call that waits on the request gets its output.
    request = await changes.until(finished, requests.TOPIC, changes.PAUSES, timeout=seconds)
    request = request or await in_database(requests.find, reply_id)
    if not request.is_open:
        await in_database(requests.collect, request)
    if request.status == SecretRequest.Status.NO_WINDOW:
        raise no_window(request.detail)
    return requests.result(request)


def _answer(result: dict[str, Any]) -> Answer:
    return Answer(json.dumps(result, ensure_ascii=False), result)
