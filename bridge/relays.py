"""Standing by a client's open dialog, to pass on an answer from the board or the shell. The first answer wins."""

import asyncio
import logging
from collections.abc import Coroutine, Mapping
from typing import Any

from bridge.clients.claude import dialogs as claude
from bridge.clients.codex import app_server
from bridge.clients.codex import dialogs as codex
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.models import Ask, Dialog
from rooms.work import asks, dialogs

logger = logging.getLogger(__name__)

# Codex opens its dialog once the hooks have run. Outside Plan mode, it never does.
APPEARS_WITHIN_S = 30


async def to_claude(dialog: Dialog, session_id: str, tool_input: Mapping[str, Any]) -> str:
    """What the parked hook prints. If it hangs up, the dialog stays out of sight until it is back."""
    screen = claude.Screen(session_id)
    answered = await _answers_before(screen.until_closed(), dialog)
    if await screen.has_closed() or not await in_database(dialogs.take, dialog, answered):
        await _close(dialog)
        return ""
    return claude.answering(dialog.tool, tool_input, [ask.answer for ask in answered])


async def to_codex(dialog: Dialog, thread_id: str) -> None:
    """A chat that is not on the shared app-server cannot be answered from outside, so its dialog is never shown."""
    try:
        await (_to_blocking if dialog.tool == codex.BLOCKING else _to_later_question)(dialog, thread_id)
    except (Refused, TimeoutError, KeyError, TypeError, ValueError) as fault:
        logger.info("Codex's dialog is left to its terminal: %r", fault)
    await _close(dialog)


async def _to_blocking(dialog: Dialog, thread_id: str) -> None:
    async with app_server.daemon() as server:  # Hanging up also ends the subscription.
        await _require_loaded(server, thread_id)
        async with asyncio.timeout(APPEARS_WITHIN_S):
            request = await codex.pending_request(server, thread_id, dialog.key)
        if not request:
            return
        answered = await _answers_before(codex.until_resolved(server, request), dialog)
        if await in_database(dialogs.take, dialog, answered):
            await codex.answer_request(server, request, [ask.answer for ask in answered])
            async with asyncio.timeout(app_server.REQUEST_TIMEOUT_S):
                await codex.until_resolved(server, request)


async def _to_later_question(dialog: Dialog, thread_id: str) -> None:
    async with app_server.daemon() as server:
        await _require_loaded(server, thread_id)
    answered = await dialogs.answers(dialog)
    if await in_database(dialogs.take, dialog, answered):
        [ask] = answered
        try:
            async with app_server.daemon() as server:
                await _require_loaded(server, thread_id)
                await codex.answer_later_question(server, thread_id, dialog.key, ask.text, ask.answer)
        except (app_server.NoDaemon, app_server.Declined, app_server.ProtocolChanged):
            await in_database(asks.send_answer, ask)


async def _require_loaded(server: app_server.AppServer, thread_id: str) -> None:
    """Subscribing to any other thread would reopen a closed chat."""
    if thread_id not in await app_server.loaded_threads(server):
        raise app_server.Declined("the chat is not open on the shared app-server.")


async def _answers_before(closing: Coroutine[Any, Any, None], dialog: Dialog) -> list[Ask]:
    closed, answers = asyncio.create_task(closing), asyncio.create_task(dialogs.answers(dialog))
    try:
        await asyncio.wait([closed, answers], return_when=asyncio.FIRST_COMPLETED)
        return [] if closed.done() else answers.result()
    finally:
        closed.cancel()
        answers.cancel()


async def _close(dialog: Dialog) -> None:
    await in_database(dialogs.close, dialogs.unclosed(pk=dialog.pk))
