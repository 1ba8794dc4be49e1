"""What a client can say of a chat's health. Clients' parsers use these terms, so nothing here imports Django."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

# As a failure's `cause`: its hook gave no reason, and the transcript may.
UNEXPLAINED = "unexplained"


class TroubleKind(StrEnum):
    # A prompt on its screen waits for the person.
    APPROVAL = "approval"
    # Its plan's usage, or its credit, is used up.
    LIMIT = "limit"
    # Its turn failed for another reason.
    ERROR = "error"
    DIED = "died"


class Trouble(NamedTuple):
    kind: TroubleKind
    # The client's words or ours, never the model's: other agents read it.
    detail: str
    # When a limit resets, if that is known.
    until: datetime | None = None
    # Tells the hooks that end a prompt from those of other calls. It means nothing to anyone else.
    cause: str = ""


class Usage(NamedTuple):
    """None wherever the client does not say."""

    context_tokens: int | None = None
    context_window: int | None = None
    # Of the plan's fullest window.
    plan_percent: int | None = None
