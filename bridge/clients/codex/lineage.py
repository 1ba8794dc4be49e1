"""Which chat a fork was made from. Codex never moves a chat to a new id, and a fork leaves its original open."""

from collections.abc import Mapping
from pathlib import Path

from bridge.clients.codex.transcripts import pieces
from bridge.clients.contract import Event, Source, text_in


def source_of(event: Event, environment: Mapping[str, str]) -> Source | None:
    head = pieces.head_of(Path(event.transcript_path)) if event.is_copy and event.transcript_path else {}
    return Source(parent) if (parent := text_in(head, "forked_from_id")) else None


def successor_of(session_id: str) -> str:
    return ""
