from dataclasses import dataclass

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.models import Message, Task

KEY_LENGTH = 200
# Beyond a month, leave `expires_s` out.
MAX_EXPIRES_S = 30 * 86400
# The most that a message's id, names and marks can add to its text.
ENVELOPE_BYTES = 1_200


@dataclass(frozen=True)
class Draft:
    """A message before it is posted. Making one checks all that needs no database."""

    text: str
    to: str = ""
    kind: str = Message.Kind.MSG
    reply_to: int | None = None
    key: str = ""
    expires_s: float | None = None
    task: Task | None = None

    def __post_init__(self) -> None:
        check_text(self.text)
        if self.kind in (Message.Kind.CLAIM, Message.Kind.RELEASE):
            raise Refused(f"a {self.kind} is not sent. Call the `{self.kind}` tool, which also tells the room.")
        if self.kind not in Message.TALK:
            raise Refused(f"there is no kind {self.kind[:40]!r}. Use one of: {', '.join(Message.TALK)}.")
        if len(self.key) > KEY_LENGTH:
            raise Refused(f"key is {len(self.key)} characters long. Use at most {KEY_LENGTH}.")
        if self.expires_s is not None and not 0 < self.expires_s <= MAX_EXPIRES_S:
            raise Refused(f"expires_s must be above 0 and at most {MAX_EXPIRES_S}. Leave it out for no expiry.")


def check_text(text: str) -> None:
    if not text.strip():
        raise Refused("the message is empty. Give it some text.")
    if "\0" in text:
        raise Refused("the message contains a NUL character. Remove it, or send the path of a file.")
    if (size := len(text.encode())) > limits.BODY_BYTES:
        raise Refused(
            f"the message is {size:,} bytes and the limit is {limits.BODY_BYTES:,}. "
            "Put the text in a file and send its path."
        )
    if len(lines.indent(text).encode()) > limits.MAIL_BYTES - ENVELOPE_BYTES:
        raise Refused("the message has too many lines to fit in one result. Put the text in a file and send its path.")
