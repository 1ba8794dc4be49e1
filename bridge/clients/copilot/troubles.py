"""What Copilot CLI's transcript shows and no hook does: Esc, an answered prompt, and that a turn has failed."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import Path

from bridge.clients.contract import table_in, text_in
from bridge.clients.copilot import failures, folders
from bridge.clients.copilot.transcripts import rows
from bridge.transcripts import jsonl
from bridge.troubles.conditions import TAIL_BYTES, Condition, Record, moment, recorded_in
from rooms.home.trouble import TroubleKind
from rooms.models import Chat

ASKED, ANSWERED = "permission.requested", "permission.completed"


async def look(chats: Sequence[Chat], parked: Collection[int]) -> list[Condition]:
    return await asyncio.to_thread(lambda: list(map(_condition, chats)))


def record_in(transcript: str) -> Record:
    return recorded_in(transcript, _read)


def record_of(chat: Chat) -> Record:
    return record_in(_transcript(chat))


def _transcript(chat: Chat) -> str:
    """No hook names it before the first turn is over."""
    return chat.transcript or str(folders.transcript(chat.session_id, chat.environment))


def _condition(chat: Chat) -> Condition:
    record = record_of(chat)
    is_answered = chat.trouble == TroubleKind.APPROVAL and _has_answered(chat)
    return Condition(
        record,
        free_of=(TroubleKind.APPROVAL,) if is_answered else (),
        idle_since=record.at if record.was_interrupted else None,
    )


def _has_answered(chat: Chat) -> bool:
    """The approved command may run for long, and no hook fires until it ends."""
    at = recorded_in(_transcript(chat), _read_answer).at
    return bool(at and at > (chat.worked_at or chat.started_at))


def _read_answer(file: Path) -> Record:
    """Has a time only if the latest prompt was answered."""
    for row in jsonl.newest_first(file, (ASKED.encode(), ANSWERED.encode()), TAIL_BYTES):
        if (kind := text_in(row, "type")) in (ASKED, ANSWERED):
            return Record(moment(row.get("timestamp")) if kind == ANSWERED else None)
    return Record()


def _read(file: Path) -> Record:
    failure = None
    for row in jsonl.newest_first(file, (*rows.NEEDLES, b'"assistant.turn_start"'), TAIL_BYTES):
        at, entries = moment(row.get("timestamp")), rows.entries(row)
        kind = entries[-1].kind if entries else None
        if kind == "failed":
            failure = failure or failures.trouble_in(table_in(row, "data"))
        elif failure:  # Dated by the request, so that a failure which a hook has reported does not count again.
            return Record(at, failure)
        elif kind and row["type"] != rows.RESULT:  # A cancelled call can end after the row that says Esc.
            was_interrupted = kind == "interrupted"
            return Record(at, is_mid_turn=kind not in ("completed", "interrupted"), was_interrupted=was_interrupted)
    return Record()
