"""Codex's question tools: what they ask, and how its app-server takes an answer."""

import asyncio
import json
import logging
from collections.abc import Mapping
from typing import Any

from bridge.clients.codex import app_server
from bridge.clients.codex.app_server import AppServer, Event
from bridge.clients.codex.client import CLIENT
from bridge.clients.shared.dialogs import answers_before, close, labelled
from bridge.hooks import program
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.models import Dialog
from rooms.work import asks, dialogs
from rooms.work.asks import Question

logger = logging.getLogger(__name__)

# Codex opens its dialog once the hooks have run. Outside Plan mode, it never does.
APPEARS_WITHIN_S = 30
# The first holds the turn, and works only in Plan mode. The second returns at once, and its answer is a later prompt.
BLOCKING, ASYNC = TOOLS = ("request_user_input", "request_user_input_async")
REPLY_TAG = "send_user_message_question_reply"


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install --dialogs` adds. The hook only tells the server, and returns at once."""
    return {"PreToolUse": [{"matcher": "|".join(TOOLS), "hooks": [program.handler(CLIENT.name, "dialog")]}]}


def dialogs_in(tool: str, tool_input: Mapping[str, Any], call_id: str) -> dict[str, list[Question]]:
    """Questions by the id under which Codex takes their answer. Those of the second tool are answered one by one."""
    questions = tool_input.get("questions")
    if not isinstance(questions, list) or tool not in TOOLS:
        return {}
    if tool == BLOCKING:
        return {call_id: labelled(questions)}
    return {_compact([ASYNC, call_id, index]): _titled(question) for index, question in enumerate(questions)}


def _titled(question: object) -> list[Question]:
    match question:
        case {"title": str(title), **rest} if isinstance(options := rest.get("options") or [], list):
            return [Question(title, options=options)] if all(isinstance(option, str) for option in options) else []
    return []


async def attend(dialog: Dialog, thread_id: str) -> None:
    """A chat that is not on the shared app-server cannot be answered from outside, so its dialog is never shown."""
    try:
        await (_to_blocking if dialog.tool == BLOCKING else _to_later_question)(dialog, thread_id)
    except (Refused, TimeoutError, KeyError, TypeError, ValueError) as fault:
        logger.info("Codex's dialog is left to its terminal: %r", fault)
    await close(dialog)


async def _to_blocking(dialog: Dialog, thread_id: str) -> None:
    async with app_server.daemon() as codex:  # Hanging up also ends the subscription.
        await _require_loaded(codex, thread_id)
        async with asyncio.timeout(APPEARS_WITHIN_S):
            request = await pending_request(codex, thread_id, dialog.key)
        if not request:
            return
        answered = await answers_before(until_resolved(codex, request), dialog)
        if await in_database(dialogs.take, dialog, answered):
            pairs = zip(request.params["questions"], answered, strict=True)
            await codex.respond(request, {"answers": {each["id"]: {"answers": [ask.answer]} for each, ask in pairs}})
            async with asyncio.timeout(app_server.REQUEST_TIMEOUT_S):
                await until_resolved(codex, request)


async def _to_later_question(dialog: Dialog, thread_id: str) -> None:
    async with app_server.daemon() as codex:
        await _require_loaded(codex, thread_id)
    answered = await dialogs.answers(dialog)
    if await in_database(dialogs.take, dialog, answered):
        [ask] = answered
        try:
            async with app_server.daemon() as codex:
                await _require_loaded(codex, thread_id)
                await answer_later_question(codex, thread_id, dialog.key, ask.text, ask.answer)
        except (app_server.NoDaemon, app_server.Declined, app_server.ProtocolChanged):
            await in_database(asks.send_answer, ask)


async def _require_loaded(codex: AppServer, thread_id: str) -> None:
    """Subscribing to any other thread would reopen a closed chat."""
    if thread_id not in await app_server.loaded_threads(codex):
        raise app_server.Declined("the chat is not open on the shared app-server.")


async def pending_request(codex: AppServer, thread_id: str, call_id: str) -> Event | None:
    """Subscribe to a loaded thread, and wait for the request behind a blocking dialog. A secret is never taken."""
    await codex.request("thread/resume", threadId=thread_id, excludeTurns=True)
    async for event in codex.events():
        if event.method == "item/tool/requestUserInput" and event.params.get("itemId") == call_id:
            return None if any(question.get("isSecret") for question in event.params["questions"]) else event
    return None


async def until_resolved(codex: AppServer, request: Event) -> None:
    """Someone has answered, the turn was interrupted, or Codex has gone."""
    async for event in codex.events():
        if event.method == "serverRequest/resolved" and event.params.get("requestId") == request.id:
            return


async def answer_later_question(codex: AppServer, thread_id: str, key: str, question: str, answer: str) -> None:
    # With `<` escaped, the agent's question cannot close the wrapper and go on as the person.
    reply = _compact([{"answer": answer, "question": question, "questionItemId": key}]).replace("<", "\\u003c")
    prompt = {"type": "text", "text": f"<{REPLY_TAG}>\n{reply}\n</{REPLY_TAG}>"}
    await codex.request("turn/start", threadId=thread_id, input=[prompt])


def keys_answered_by(prompt: str) -> list[str]:
    """The questions that a prompt from the terminal answers."""
    try:
        replies = json.loads(prompt.strip().removeprefix(f"<{REPLY_TAG}>").removesuffix(f"</{REPLY_TAG}>"))
        return [_compact(json.loads(reply["questionItemId"])) for reply in replies]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
