"""rename, session_update and session_ask."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from meatproxy_site.mcp.tools import Answer, as_caller
from meatproxy_site.mcp.tools.who import ask_data, report_data
from rooms.core.tools import WRITES, tool
from rooms.members.callers import Caller
from rooms.models import Ask
from rooms.work import asks, renaming, reports


class AskInReport(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    to: str | None = None
    kind: str | None = None
    options: list[str] | None = None


@tool("team", WRITES)
async def rename(name: str, me: str = "", room: str = "") -> Answer:
    """Change your name, keeping all that is yours."""
    taken = await as_caller(renaming.rename, me, room, name)
    return Answer(f'You are now {taken}. Use me="{taken}" from here on.', {"name": taken})


@tool("team", WRITES)
async def session_update(
    task: str,
    status: Annotated[str, Field(description="working, waiting, blocked, idle or done")],
    me: str = "",
    room: str = "",
    detail: str = "",
    repository: str = "",
    branch: str = "",
    ticket: str = "",
    lane: str = "",
    stage: str = "",
    role: Annotated[str, Field(description="main, lead or worker")] = "",
    ask: AskInReport | None = None,
) -> Answer:
    """Replace your report in the work list, when you start, change course, wait for input or finish."""
    question = asks.question_from(ask.text, ask.to or "", ask.kind or "", ask.options or ()) if ask else None
    labels = {"repository": repository, "branch": branch, "ticket": ticket, "lane": lane, "stage": stage}

    def publish(caller: Caller) -> Answer:
        with reports.entering_own(caller, me, room) as agent:
            report = reports.publish(
                agent, task=task, status=status, detail=detail, role=role, by_subagent=caller.subagent, **labels
            )
            raised = asks.replace(agent, question) if ask else asks.standing(agent)
        text = f"Reported as {report.status}." + (f" {_outcome(raised)}" if raised else "")
        return Answer(text, {"report": report_data(report), "ask": raised and ask_data(raised)})

    return await as_caller(publish)


@tool("team", WRITES)
async def session_ask(
    me: str = "",
    room: str = "",
    text: str = "",
    to: str = "",
    kind: Annotated[str, Field(description="decide, act or approve")] = "",
    options: Annotated[list[str] | None, Field(description="2 to 4, the best first")] = None,
) -> Answer:
    """Ask the human, on their board. The answer comes as mail; asking is not approval. No text clears your ask."""
    question = asks.question_from(text, to, kind, options or ())

    def raise_it(caller: Caller) -> Answer:
        with reports.entering_own(caller, me, room) as agent:
            raised = asks.replace(agent, question)
        return Answer(_outcome(raised) if raised else "You have no ask now.", {"ask": raised and ask_data(raised)})

    return await as_caller(raise_it)


def _outcome(ask: Ask) -> str:
    if ask.closed_at:
        return f"Your ask #{ask.message_id} has been answered: call wait to read it."
    return f"Your ask is #{ask.message_id}. Nothing is approved until the human's reply to it reaches you: call wait."
