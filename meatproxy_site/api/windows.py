"""What the window worker calls. These need the human's credential, and none has an argument for a secret."""

import json
from typing import Any

from meatproxy_site.api.routes import route
from meatproxy_site.server.windows import hand_run
from rooms.core import changes
from rooms.core.database import in_database
from secrets_gate import dispatch, requests
from secrets_gate.models import SecretRequest


@route("windows/take")
async def take(by_hand: bool, timeout: float) -> dict[str, Any] | None:
    if by_hand:
        return await hand_run.take(timeout)
    return await changes.until(
        lambda: None if hand_run.is_present() else dispatch.take(), requests.TOPIC, dispatch.NUDGE, timeout=timeout
    )


@route("windows/watch")
async def watch(id: int) -> bool:
    """The worker's sign of life. True once the request is over."""
    await in_database(dispatch.hear, id)
    return bool(await changes.until(lambda: dispatch.is_over(id) or None, requests.TOPIC, timeout=dispatch.WATCH_S))


@route("windows/start")
def start(id: int) -> bool:
    return dispatch.start(id)


@route("windows/finish")
def finish(id: int, status: SecretRequest.Status, detail: str = "", text: str = "") -> None:
    dispatch.finish(id, status, detail, text)


@route("windows/finish-command")
def finish_command(id: int, result: str) -> None:
    dispatch.finish_command(id, **json.loads(result))


@route("windows/lost")
def lost(id: int) -> None:
    dispatch.lose(SecretRequest.objects.filter(pk=id))
