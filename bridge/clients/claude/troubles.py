"""What Claude Code's registry and transcript show. No hook says that a prompt was answered, or Esc pressed."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import Path

from bridge.clients.claude import failures, sessions
from bridge.clients.contract import Json, table_in, text_in
from bridge.transcripts import jsonl
from bridge.transcripts.turns import text_of
from bridge.troubles.conditions import TAIL_BYTES, Condition, Record, count, moment, recorded_in
from rooms.home import limits
from rooms.home.trouble import Trouble, TroubleKind, Usage
from rooms.models import Chat

# A menu that the person opened makes it wait too, for a "dialog open".
AT_A_PROMPT = "permission prompt"
# Together they are what the context holds.
INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


async def look(chats: Sequence[Chat], parked: Collection[int]) -> list[Condition]:
    return await asyncio.to_thread(lambda: [_condition(chat, chat.pk in parked) for chat in chats])


def record_in(transcript: str) -> Record:
    return recorded_in(transcript, _read)


def _condition(chat: Chat, is_parked: bool) -> Condition:
    record = record_in(chat.transcript)
    may_be_asking = (chat.busy and not is_parked) or chat.trouble == TroubleKind.APPROVAL
    session = sessions.of_process(chat.pid) if may_be_asking and chat.pid else None
    if not session or session.id != chat.session_id:
        return Condition(record)
    if session.status == "waiting":
        asking = Trouble(TroubleKind.APPROVAL, "A permission prompt is on its screen.")
        return Condition(record, asking if session.waiting_for == AT_A_PROMPT else None)
    idle_since = session.written_at if session.is_idle else None
    return Condition(record, free_of=(TroubleKind.APPROVAL,), idle_since=idle_since)


def _read(file: Path) -> Record:
    rows = jsonl.newest_first(file, (b'"assistant"', b'"user"'), TAIL_BYTES)
    record = None
    for row in rows:
        if row.get("type") not in ("assistant", "user") or row.get("isSidechain"):
            continue
        if row.get("isApiErrorMessage"):
            record = record or Record(moment(row.get("timestamp")), _failure(row))
        elif usage := table_in(table_in(row, "message"), "usage"):
            tokens = sum(count(usage.get(name)) or 0 for name in INPUTS)
            return (record or Record())._replace(usage=Usage(context_tokens=tokens or None))
        else:  # Its hooks say when it moves on. A row can be that of a command which calls no model.
            record = record or Record()
    return record or Record()


def _failure(row: Json) -> Trouble:
    line = limits.storable(text_of(table_in(row, "message").get("content"))).replace("\0", "")
    return failures.trouble_of(text_in(row, "error"), line, moment(table_in(row, "quotaLimits").get("resetsAt")))
