"""Claude Code's question and plan dialogs: what they ask, and how a hook answers them."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from typing import Any

from bridge.clients.claude import sessions
from bridge.clients.claude.client import CLIENT
from bridge.clients.shared.dialogs import answers_before, close, labelled
from bridge.hooks import program
from rooms.core.database import in_database
from rooms.models import Ask, Dialog
from rooms.work import dialogs
from rooms.work.asks import Question

QUESTIONS, PLAN = TOOLS = ("AskUserQuestion", "ExitPlanMode")
APPROVE, KEEP_PLANNING = PLAN_OPTIONS = "Approve the plan", "Keep planning"
# A dialog can stay open over a weekend.
WAIT_S = 3 * 86400
LOOK_EVERY_S = 0.5


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install --dialogs` adds. The hook runs while the dialog is on screen."""
    handler = program.handler(CLIENT.name, "dialog", timeout=WAIT_S + 60)
    return {"PermissionRequest": [{"matcher": "|".join(TOOLS), "hooks": [handler]}]}


def shown_by(tool: str, tool_input: Mapping[str, Any]) -> list[Question]:
    """Nothing, unless the whole dialog is understood."""
    match tool, tool_input:
        case "ExitPlanMode", {"plan": str(plan)} if plan.strip():
            return [Question("Go ahead with this plan?", kind=Ask.Kind.APPROVE, options=PLAN_OPTIONS, detail=plan)]
        case "AskUserQuestion", {"questions": list(questions)}:
            return labelled(questions)
    return []


def key_of(tool: str, tool_input: Mapping[str, Any]) -> str:
    """The request has no tool-use id. A plan can be edited in its dialog, but only one is ever open."""
    return json.dumps([each.text for each in shown_by(tool, tool_input)]) if tool == QUESTIONS else ""


def answering(tool: str, tool_input: Mapping[str, Any], answers: Sequence[str]) -> str:
    """The hook's output. Only the exact option approves a plan: any other words go back as feedback."""
    decision: dict[str, Any] = {"behavior": "allow", "updatedInput": dict(tool_input)}
    if tool == QUESTIONS:
        asked = (each.text for each in shown_by(tool, tool_input))
        decision["updatedInput"]["answers"] = dict(zip(asked, answers, strict=True))
    elif answers[0] != APPROVE:
        decision = {"behavior": "deny", "message": f"The user did not approve the plan, and said: {answers[0]}"}
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}})


class Screen:
    """Follows a dialog through the chat's registry entry, because no hook fires when a person declines one."""

    def __init__(self, session_id: str) -> None:
        self._session_id = session_id
        self._was_open = False

    async def has_closed(self) -> bool:
        if not (session := await asyncio.to_thread(sessions.live_session, self._session_id)):
            return False
        self._was_open |= session.status == "waiting"
        return self._was_open and session.status != "waiting"

    async def until_closed(self) -> None:
        while not await self.has_closed():
            await asyncio.sleep(LOOK_EVERY_S)


async def attend(dialog: Dialog, session_id: str) -> None:
    """Nothing to do: its parked hook calls `relay`, and comes back after a restart."""


async def relay(dialog: Dialog, session_id: str, tool_input: Mapping[str, Any]) -> str:
    """What the parked hook prints. If it hangs up, the dialog stays out of sight until it is back."""
    screen = Screen(session_id)
    answered = await answers_before(screen.until_closed(), dialog)
    if await screen.has_closed() or not await in_database(dialogs.take, dialog, answered):
        await close(dialog)
        return ""
    return answering(dialog.tool, tool_input, [ask.answer for ask in answered])
