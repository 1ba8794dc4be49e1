"""Codex's question tools: what they ask, and how its app-server takes an answer."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from bridge.clients.codex.app_server import AppServer, Event
from bridge.clients.codex.hooks import NAME
from bridge.clients.questions import Shown, labelled
from bridge.hooks import program

# The first holds the turn, and works only in Plan mode. The second returns at once, and its answer is a later prompt.
BLOCKING, ASYNC = TOOLS = ("request_user_input", "request_user_input_async")
REPLY_TAG = "send_user_message_question_reply"


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install --dialogs` adds. The hook only tells the server, and returns at once."""
    return {"PreToolUse": [{"matcher": "|".join(TOOLS), "hooks": [program.handler(NAME, "dialog")]}]}


def dialogs_in(tool: str, tool_input: Mapping[str, Any], call_id: str) -> dict[str, list[Shown]]:
    """Questions by the id under which Codex takes their answer. Those of the second tool are answered one by one."""
    questions = tool_input.get("questions")
    if not isinstance(questions, list) or tool not in TOOLS:
        return {}
    if tool == BLOCKING:
        return {call_id: labelled(questions)}
    return {_compact([ASYNC, call_id, index]): _titled(question) for index, question in enumerate(questions)}


def _titled(question: object) -> list[Shown]:
    match question:
        case {"title": str(title), **rest} if isinstance(options := rest.get("options") or [], list):
            return [Shown(title, options)] if all(isinstance(option, str) for option in options) else []
    return []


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


async def answer_request(codex: AppServer, request: Event, answers: Sequence[str]) -> None:
    pairs = zip(request.params["questions"], answers, strict=True)
    await codex.respond(request, {"answers": {question["id"]: {"answers": [answer]} for question, answer in pairs}})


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
