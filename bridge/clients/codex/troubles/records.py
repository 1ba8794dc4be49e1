"""How a rollout's latest turn stands, and what the chat has used."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from bridge.clients.contract import Json, table_in, text_in
from bridge.transcripts import jsonl
from bridge.troubles.conditions import TAIL_BYTES, Record, count, moment
from rooms.home.trouble import Trouble, TroubleKind, Usage

STARTED, COUNT = "task_started", "token_count"
TURN_MARKS = (STARTED, "task_complete", "turn_aborted")
NEEDLES = tuple(f'"{name}"'.encode() for name in (*TURN_MARKS, COUNT))
FULL_PERCENT = 100


def read(file: Path) -> Record:
    mark: Json = {}
    counted: Json = {}
    at = None
    for row in jsonl.newest_first(file, NEEDLES, TAIL_BYTES):
        event = table_in(row, "payload") if row.get("type") == "event_msg" else {}
        if event.get("type") == COUNT:
            counted = counted or event
        elif event.get("type") in TURN_MARKS and not mark:
            mark, at = event, moment(row.get("timestamp"))
        if mark and counted:
            break
    failure = _failure(error, counted, at) if (error := table_in(mark, "error")) else None
    return Record(at, failure, is_mid_turn=mark.get("type") == STARTED, usage=_usage(counted))


def _failure(error: Json, counted: Json, at: datetime | None) -> Trouble:
    detail = text_in(error, "message") or "Codex gave no reason."
    if error.get("codex_error_info") != "usage_limit_exceeded":
        return Trouble(TroubleKind.ERROR, detail)
    resets = (moment(window.get("resets_at")) for percent, window in _windows(counted) if percent >= FULL_PERCENT)
    # With no credit left, the last count is that of some earlier turn.
    to_come = [reset for reset in resets if reset and at and reset > at]
    return Trouble(TroubleKind.LIMIT, detail, max(to_come, default=None))


def _usage(counted: Json) -> Usage:
    info = table_in(counted, "info")
    return Usage(
        count(table_in(info, "last_token_usage").get("total_tokens")),
        count(info.get("model_context_window")),
        max((percent for percent, _ in _windows(counted)), default=None),
    )


def _windows(counted: Json) -> Iterator[tuple[int, Json]]:
    for name in ("primary", "secondary"):
        window = table_in(table_in(counted, "rate_limits"), name)
        if (percent := count(window.get("used_percent"))) is not None:
            yield percent, window
