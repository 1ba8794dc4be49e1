"""Which chat a tool call comes from, going only by what its client says."""

from dataclasses import dataclass

from rooms.members import chats
from rooms.models import Chat, HookedCall
from rooms.repositories.locators import OWN, Locator


@dataclass(frozen=True)
class Evidence:
    """What came with a request. A plain MCP client brings none of it."""

    client: str = ""
    session_id: str = ""
    tool_use_id: str = ""
    connection: str = ""
    cwd: str = ""
    pid: int | None = None
    subagent: bool = False
    # Its machine is the one whose token came with the request.
    locator: Locator = OWN


@dataclass(frozen=True)
class Caller:
    chat: Chat | None = None
    cwd: str = ""
    subagent: bool = False
    sends_receipts: bool = False
    locator: Locator = OWN


def identify(evidence: Evidence) -> Caller:
    announced = HookedCall.objects.select_related("chat").filter(chat__machine=evidence.locator.machine)
    hooked = announced.filter(pk=evidence.tool_use_id).first() if evidence.tool_use_id else None
    chat = hooked.chat if hooked else _chat_last_hooked_on(evidence) or _named_chat(evidence)
    if hooked and evidence.connection and hooked.chat.connection != evidence.connection:
        chats.called_on(hooked.chat, evidence.connection)
    return Caller(
        chat=chat,
        cwd=(hooked.cwd if hooked else "") or evidence.cwd or (chat.cwd if chat else ""),
        subagent=hooked.subagent if hooked else evidence.subagent,
        sends_receipts=hooked is not None,
        locator=evidence.locator,
    )


def _named_chat(evidence: Evidence) -> Chat | None:
    if not evidence.session_id:
        return None
    identity = evidence.client, evidence.session_id, evidence.locator.machine
    chat = chats.find(*identity)
    if chat and not chat.ended_at:
        return chat
    with chats.hearing_from(*identity, cwd=evidence.cwd, pid=evidence.pid) as chat:
        return chat


def _chat_last_hooked_on(evidence: Evidence) -> Chat | None:
    """A missed hook must not lock a chat out of its own name."""
    if not evidence.connection or not evidence.tool_use_id:
        return None
    return Chat.objects.filter(connection=evidence.connection, machine=evidence.locator.machine, ended_at=None).first()
