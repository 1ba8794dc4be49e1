"""`meat-proxy` with no verb: what needs you, and what has happened since you last looked."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from meatproxy_site.cli import layouts, screen, shell
from rooms.home.config import config
from rooms.home.refused import Refused


def show() -> None:
    try:
        after, looked_at = _last_look()
        seen = shell.call_as_human("", "glance", {"after": after})
    except Refused as refusal:
        raise Refused(f"{refusal.reason} `meat-proxy --help` lists the verbs.") from None
    with suppress(OSError):  # Nobody reads, or the disk is full. The same news is then shown again.
        screen.show(layouts.glance(seen, looked_at))
        _file().write_text(json.dumps([seen["newest"], datetime.now(UTC).isoformat()]), encoding="utf-8")


def _last_look() -> tuple[int | None, str]:
    """The newest message then, and the time."""
    try:
        after, at = json.loads(_file().read_bytes())
        return int(after), datetime.fromisoformat(at).isoformat()
    except (OSError, ValueError, TypeError):
        return None, ""


def _file() -> Path:
    return config().home / "last-look.json"
