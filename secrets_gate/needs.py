"""A request that nobody has answered is a need, and stays one if its window was missed."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from rooms.home.config import config
from rooms.models import Agent
from rooms.needs.registry import Choice, Need, finds_needs
from secrets_gate import missed, requests
from secrets_gate.models import SecretRequest

WANTS = {"secret": "a secret", "text": "your text", "confirm": "your consent"}


@finds_needs
def unanswered_requests() -> Iterator[Need]:
    for asked in requests.unanswered().select_related("chat"):
        question = asked.question
        wants = f"needs {WANTS[question.kind]}"
        is_open = asked.status == SecretRequest.Status.ASKING
        where = "Answer in the window on your screen." if is_open else "Its window opens in its turn."
        yield Need(
            "secret_request",
            asked.pk,
            f"{question.caller} {wants}",
            asked.created_at,
            agent=_agent_of(asked),
            expires_at=asked.asked_at and asked.asked_at + timedelta(seconds=config().timeout_s),
            details={"asked": asked, "question": question, "window": "\n".join(question.lines())},
            alert=wants,
            body="\n".join([question.summary, *question.draft.splitlines(), where]),
            chat=asked.chat,
            answer=partial(_send_text, asked.pk) if question.kind == "text" else None,
            dismiss=partial(requests.deny, asked.pk),
        )


@finds_needs
def missed_requests() -> Iterator[Need]:
    for asked in missed.find().select_related("chat"):
        question = asked.question
        wanted = f"waited in vain for {WANTS[question.kind]}"
        yield Need(
            "missed_request",
            asked.pk,
            f"{question.caller} {wanted}",
            asked.finished_at or asked.created_at,
            agent=_agent_of(asked),
            details={"question": question},
            alert=wanted,
            body=question.summary,
            chat=asked.chat,
            choices=[Choice("Open the window again", partial(_reopen, asked.pk))],
            may_hide=True,
        )


def _agent_of(asked: SecretRequest) -> Agent | None:
    """Its need has no room, so that the board shows it in every one."""
    return asked.chat.agents.filter(left_at=None).select_related("room").order_by("pk").last() if asked.chat else None


def _send_text(pk: int, person: str, text: str) -> str:
    requests.answer_draft(pk, text)
    return "Sent your text."


def _reopen(pk: int, person: str) -> str:
    missed.reopen(pk)
    return "Its window is opening again."
