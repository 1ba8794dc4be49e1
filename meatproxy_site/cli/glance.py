"""`meat-proxy` with no verb: what needs you, and what has happened since you last looked."""

import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bridge.clients.shells import is_an_agents_shell
from meatproxy_site.cli import layouts, screen, shell
from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import Refused


def is_for_this_shell() -> bool:
    """An agent must not use up the person's news, and before `install` or on another machine there is none."""
    has_server = not config().server_url and (config().home / credentials.HUMAN_TOKEN).exists()
    return has_server and not is_an_agents_shell(os.environ)


def show() -> None:
    try:
        after, looked_at = _last_look()
        seen = shell.read_for_human("", "glance", {"after": after})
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
