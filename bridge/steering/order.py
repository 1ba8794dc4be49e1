from typing import Any, NamedTuple

from bridge.steering.rights import Rights, from_json
from bridge.transcripts import catalog


class Order(NamedTuple):
    """A job as a worker gets it."""

    id: int
    kind: str
    app: str
    chat_id: str
    is_new_chat: bool
    title: str
    cwd: str
    text: str
    send_now: bool
    mode: str  # For a chat that has to be opened.
    rights: Rights | None  # The most that the chat may be able to do. None if a person accepted not knowing.
    sender: str
    sender_mode: str
    offset: int  # The transcript's size before the job began.
    dest_dir: str
    # An earlier worker took it, so it must not be delivered again.
    only_follow: bool
    delivery: str

    @property
    def client(self) -> str:
        return catalog.app_named(self.app).client

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Order":
        return cls(**fields)._replace(rights=from_json(fields["rights"]))
