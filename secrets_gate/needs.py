"""A request that nobody has answered is a need."""

from collections.abc import Iterator
from datetime import timedelta

from rooms.home.config import config
from rooms.needs.registry import Need, finds_needs
from secrets_gate import requests

WANTS = {"secret": "needs a secret", "text": "needs your text", "confirm": "needs your consent"}


@finds_needs
def unanswered_requests() -> Iterator[Need]:
    for asked in requests.unanswered():
        question = asked.question
        yield Need(
            "secret_request",
            asked.pk,
            f"{question.caller} {WANTS[question.kind]}",
            asked.created_at,
            expires_at=asked.asked_at and asked.asked_at + timedelta(seconds=config().timeout_s),
            details={"asked": asked, "question": question, "window": "\n".join(question.lines())},
        )
