"""Which chat a tool call comes from, going only by what its client says."""

from dataclasses import dataclass

from django.db.models import QuerySet

from rooms import chats
from rooms.database import write
from rooms.models import Chat, HookedCall
from rooms.prepared import prepared


@dataclass(frozen=True)
class Evidence:
    """What came with a request. A plain MCP client brings none of it."""

    runtime: str = ""
    session_id: str = ""
    tool_use_id: str = ""
    connection: str = ""
    cwd: str = ""
    pid: int | None = None
    subagent: bool = False


@dataclass(frozen=True)
class Caller:
    chat: Chat | None = None
    cwd: str = ""
    subagent: bool = False
    sends_receipts: bool = False


def identify(evidence: Evidence) -> Caller:
    hooked = next(iter(_hooked_call(evidence.tool_use_id)), None) if evidence.tool_use_id else None
    chat = hooked.chat if hooked else _chat_last_hooked_on(evidence) or _named_chat(evidence)
    if hooked and evidence.connection and hooked.chat.connection != evidence.connection:
        _remember_connection(hooked.chat, evidence.connection)
    return Caller(
        chat=chat,
        cwd=evidence.cwd or (chat.cwd if chat else ""),
        subagent=hooked.subagent if hooked else evidence.subagent,
        sends_receipts=hooked is not None,
    )


@prepared
def _hooked_call(tool_use_id: str) -> QuerySet[HookedCall]:
    return HookedCall.objects.select_related("chat").filter(pk=tool_use_id)


def _named_chat(evidence: Evidence) -> Chat | None:
    if not evidence.session_id:
        return None
    chat = Chat.objects.filter(runtime=evidence.runtime, session_id=evidence.session_id).first()
    if chat and not chat.ended_at:
        return chat
    return chats.record(evidence.runtime, evidence.session_id, cwd=evidence.cwd, pid=evidence.pid)


def _chat_last_hooked_on(evidence: Evidence) -> Chat | None:
    """A missed hook must not lock a chat out of its own name."""
    if not evidence.connection or not evidence.tool_use_id:
        return None
    return Chat.objects.filter(connection=evidence.connection, ended_at=None).first()


def _remember_connection(chat: Chat, connection: str) -> None:
    with write():
        Chat.objects.filter(connection=connection).update(connection="")
        Chat.objects.filter(pk=chat.pk).update(connection=connection)
