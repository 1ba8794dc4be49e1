"""A request as agents and the board meet it: opening, joining, denying and collecting."""

import hashlib
import json
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet

from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.members import pauses
from rooms.members.callers import Caller
from rooms.models import Chat
from rooms.work import tidying
from secrets_gate.commands import Asker
from secrets_gate.models import SecretRequest
from secrets_gate.question import Question, check_text
from secrets_gate.windows import SCREEN_VARIABLES

Status = SecretRequest.Status

TOPIC = "secret-requests"
MAX_OPEN = 20  # More windows than this in a row is an agent in a loop.
KEPT = timedelta(days=1)  # For a result that nobody collects, and for a text that cost the human time to write.

DETAILS: dict[str, str] = {
    Status.CANCELLED: "The human refused. Ask them in the chat before you try again.",
    Status.DENIED: "The human denied it on the board. Ask them in the chat before you try again.",
    Status.WITHDRAWN: "The call was cancelled or its chat ended, so the window was closed.",
    Status.EXPIRED: "Nobody answered in time, so the window was closed.",
    Status.WORKER_STOPPED: "The window runner stopped before the human answered. You may call again.",
    Status.SERVER_STOPPED: "The server stopped before the human answered. You may call again.",
    Status.UNKNOWN: "The command started, but its end was not seen. It may have run, and may still be running.",
}


def asker(caller: Caller) -> Asker:
    if not (chat := caller.chat):
        return Asker("an MCP client that names no chat", caller.cwd)
    agent = chat.agents.filter(left_at=None).select_related("room").order_by("-pk").first()
    name = f"{agent.name} in {agent.room.label} ({chat})" if agent else str(chat)
    return Asker(f"a subagent of {name}" if caller.subagent else name, caller.cwd, chat.environment.get("PATH", ""))


def surroundings(chat: Chat | None) -> dict[str, str]:
    """The variables of the chat that its window and its command may use."""
    if not chat:
        return {}
    names = ("PATH", "LANG", "SSH_AUTH_SOCK", *SCREEN_VARIABLES)
    return {name: chat.environment[name] for name in names if chat.environment.get(name)}


def identical(caller: Caller, question: Question) -> SecretRequest | None:
    """The chat's earlier request for the same thing, if it is open or not yet collected."""
    return SecretRequest.objects.filter(fingerprint=_fingerprint(caller, question), collected_at=None).first()


def open_or_join(caller: Caller, question: Question) -> SecretRequest:
    """An identical call joins the earlier one, so that a retry runs nothing twice."""
    with write():
        return identical(caller, question) or _open(caller, question, _fingerprint(caller, question))


def _fingerprint(caller: Caller, question: Question) -> str:
    identity = [caller.chat and caller.chat.pk, question._replace(caller="")]
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


def open_confirmation(caller: Caller, purpose: str, facts: Mapping[str, str], note: str = "") -> SecretRequest:
    """Ask the human to allow something. The purpose is in the server's words, and the note in the agent's."""
    question = Question("confirm", asker(caller).name, purpose, facts=dict(facts), note=note)
    with write():
        return _open(caller, question.checked(), "")


def _open(caller: Caller, question: Question, fingerprint: str) -> SecretRequest:
    if caller.chat and (pause := pauses.of_chat(caller.chat)):  # Its hooks may not be there to stop the call.
        raise Refused(pauses.explanation(pause))
    if SecretRequest.objects.filter(status__in=SecretRequest.OPEN).count() >= MAX_OPEN:
        raise Refused(f"{MAX_OPEN} requests are already waiting for the human. Collect yours with read_reply first.")
    changes.announce(TOPIC)
    return SecretRequest.objects.create(chat=caller.chat, shown=question._asdict(), fingerprint=fingerprint)


def find(reply_id: str) -> SecretRequest:
    if not (request := SecretRequest.objects.filter(reply_id=reply_id.strip().lower()).first()):
        raise Refused(f"there is no request {reply_id[:40]!r}. Pass the reply_id of a `pending` result.")
    return request


def unanswered() -> QuerySet[SecretRequest]:
    return SecretRequest.objects.filter(status__in=SecretRequest.UNANSWERED).order_by("pk")


def close(requests: QuerySet[SecretRequest], status: str, detail: str = "", **fields: object) -> bool:
    """End these requests. The caller's filter on their status decides who was first."""
    with write():
        closed = requests.update(
            status=status, detail=detail or DETAILS.get(status, ""), finished_at=clock.now(), **fields
        )
        if closed:
            changes.announce(TOPIC)
    return bool(closed)


def withdraw(reply_id: str) -> None:
    """Close the window. A command that the human has approved runs on."""
    close(unanswered().filter(reply_id=reply_id), Status.WITHDRAWN, collected_at=clock.now())


def deny(pk: int) -> None:
    if not close(unanswered().filter(pk=pk), Status.DENIED):
        raise _too_late(pk)


def answer_draft(pk: int, text: str) -> None:
    """The board's answer to a draft. Nothing else can be answered there."""
    if not SecretRequest.objects.filter(pk=pk, shown__kind="text").exists():
        raise Refused("only a draft can be answered here. Answer anything else in its window.")
    if not text.strip():
        raise Refused("the text is empty. Write something, or deny the request.")
    if not close(unanswered().filter(pk=pk), Status.ANSWERED, output=shared(text.replace("\r\n", "\n").strip("\n"))):
        raise _too_late(pk)


def shared(text: str) -> str:
    check_text(text, "the text")
    return json.dumps({"text": text})


def _too_late(pk: int) -> Refused:
    request = SecretRequest.objects.filter(pk=pk).first()
    return Refused(f"that request is no longer waiting ({request.get_status_display() if request else 'deleted'}).")


def result(request: SecretRequest) -> dict[str, Any]:
    """What the agent is told."""
    if request.is_open:
        detail = f"Not finished ({request.get_status_display()}). Call read_reply with this reply_id."
        return {"status": "pending", "reply_id": request.reply_id, "detail": detail}
    told: dict[str, Any] = {"status": request.status}
    if request.exit_code is not None:
        told |= {"exit_code": request.exit_code, "timed_out": request.timed_out}
    told |= json.loads(request.output or "{}")
    gone = not request.output and (request.exit_code is not None or request.status == Status.ANSWERED)
    if detail := f"{request.detail} {'Its output is no longer kept.' if gone else ''}".strip():
        told["detail"] = detail
    return told


def collect(request: SecretRequest) -> None:
    """The agent has this result. A command's output is dropped, and an identical call will ask afresh."""
    dropped = {"output": ""} if request.question.kind == "secret" else {}
    same = SecretRequest.objects.filter(pk=request.pk, finished_at=request.finished_at)
    same.update(collected_at=clock.now(), **dropped)


def forget_unapproved() -> None:
    """What a person approved stays on record."""
    SecretRequest.objects.filter(approved_at=None, finished_at__lt=clock.now() - tidying.KEEP_FINISHED).delete()


def forget_old_results() -> None:
    old = SecretRequest.objects.filter(finished_at__lt=clock.now() - KEPT).exclude(output="", fingerprint="")
    if old.exists():  # An update would wait for the write lock even with nothing to change.
        old.update(output="", fingerprint="")
