"""What Gemini CLI's transcript shows and no hook does: Esc, why a turn failed, and that a chat was compressed."""

import asyncio
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from bridge.clients.contract import Json, table_in, text_in
from bridge.clients.gemini.transcripts import rows
from bridge.transcripts import jsonl
from bridge.troubles.conditions import TAIL_BYTES, Condition, Record, count, moment, recorded_in
from rooms.core.database import in_database
from rooms.home.trouble import Trouble, TroubleKind, Usage
from rooms.members.chats import may_have_forgotten
from rooms.models import Chat

LIMIT = re.compile(r"quota|usage limit|RESOURCE_EXHAUSTED|exhausted your capacity", re.IGNORECASE)
# What the calls of a cancelled turn are answered with, just after the row that says so.
CANCELLED_CALL = "[Operation Cancelled]"
# Compressing keeps 30 % of the context, and adds a summary.
COMPRESSED_TO = 0.6


async def look(chats: Sequence[Chat], parked: Collection[int]) -> list[Condition]:
    records = await asyncio.to_thread(lambda: [record_in(chat.transcript) for chat in chats])
    for chat, record in zip(chats, records, strict=True):
        if _has_shrunk(chat, record):
            await in_database(may_have_forgotten, chat)
    return list(map(_condition, records))


def record_in(transcript: str) -> Record:
    return recorded_in(transcript, _read)


def _has_shrunk(chat: Chat, record: Record) -> bool:
    """Nothing else shows that Gemini has compressed the chat by itself."""
    now = record.usage.context_tokens if record.usage else None
    return bool(now and now < COMPRESSED_TO * chat.usage.get("context_tokens", 0))


def _condition(record: Record) -> Condition:
    return Condition(record, idle_since=record.at if record.was_interrupted else None, leaves_calls_parked=True)


def _read(file: Path) -> Record:
    record = None
    for row in jsonl.newest_first(file, rows.NEEDLES, TAIL_BYTES):
        record = record or _latest(row)
        if record and (tokens := count(table_in(row, "tokens").get("input"))):
            return record._replace(usage=Usage(context_tokens=tokens))
    return record or Record()


def _latest(row: jsonl.Row) -> Record | None:
    """None if the row says nothing of the turn."""
    at, entries = moment(row.get("timestamp")), rows.entries(row)
    if not entries or CANCELLED_CALL in entries[-1].text:
        return None
    match entries[-1].kind:
        case "failed":
            return Record(at, _failure(row))
        case "interrupted":
            return Record(at, was_interrupted=True)
        case kind:
            return Record(at, is_mid_turn=kind != "completed")


def _failure(row: Json) -> Trouble:
    line = text_in(row, "content").partition("\n")[0].strip("[]") or "Its client gave no reason."
    return Trouble(TroubleKind.LIMIT if LIMIT.search(line) else TroubleKind.ERROR, line)
