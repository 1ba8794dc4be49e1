"""A person's comments on the lines of a diff, which reach the agent as one message."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from rooms.home.refused import Refused
from rooms.mail import messages
from rooms.mail.drafts import Draft
from rooms.repositories.diffs.files import shown_name
from rooms.work.subjects import Subject

# Enough to find the line again when others have moved it.
QUOTED_CHARACTERS = 120


class Comment(BaseModel):
    path: str = Field(min_length=1)
    line: int = Field(ge=1)
    # A removed line is counted in the file as it was.
    side: Literal["old", "new"] = "new"
    code: str = ""
    text: str
    # The line has been changed since the comment was written.
    outdated: bool = False

    def __str__(self) -> str:
        remark = " (since changed)" if self.outdated else " (a removed line)" * (self.side == "old")
        # The name and the code are the agent's words in the human's message, so each stays on its one line.
        code = shown_name(self.code.strip().replace("\t", " "))
        quoted = code and f"> {code[:QUOTED_CHARACTERS]}{'…' * (len(code) > QUOTED_CHARACTERS)}"
        return "\n".join(
            filter(None, (f"{shown_name(self.path)}:{self.line}{remark}", quoted and f"{quoted}\n", self.text.strip()))
        )


def parse(written: str) -> list[Comment]:
    try:
        return TypeAdapter(list[Comment]).validate_json(written or "[]")
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise Refused(f"the comments cannot be read ({where} {error.errors()[0]['msg']}). Reload the page.") from None


def as_text(note: str, comments: Sequence[Comment]) -> str:
    in_order = sorted((each for each in comments if each.text.strip()), key=lambda each: (each.path, each.line))
    return "\n\n".join(filter(None, (note.strip(), *map(str, in_order)))).replace("\r\n", "\n")


def send(person: str, subject: Subject, text: str, key: str = "") -> str:
    """Returns what to tell the person."""
    if not text:
        raise Refused("there is nothing to send. Click a line's number to comment on it, or write a note.")
    if not (agent := subject.agent):
        raise Refused(f"{subject.name} has no owner to send the comments to. Assign it first.")
    heading = f"Comments on the changes of {subject.task}:" if subject.task else "Comments on your changes:"
    messages.post_as_human(person, subject.room, Draft(f"{heading}\n\n{text}", agent.name, key=key))
    return f"Sent to {agent.name}." if agent.is_member else f"{agent.name} has left. It gets this if it comes back."
