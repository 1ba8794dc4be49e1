"""Watching a transcript until a job's message is in it, and then until its turn ends."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from bridge.clients.capabilities import TRANSCRIPTS_BY_LINE
from bridge.steering.order import Order
from bridge.transcripts import jsonl, prompts
from bridge.transcripts.saved_chat import SavedChat
from bridge.transcripts.turns import Turn
from rooms.home.refused import Refused
from rooms.home.runner import Report

# A look at the transcript is one small read. A look at the chat's state is a connection, so it is made less often.
READ_EVERY_S = 0.25
CHECK_EVERY_S = 2
# A new chat is in the lists once its first message is in its transcript, which the clients write with a lag.
ARRIVAL_S = 10
# Codex looks at its queue about every 10 s, and Claude drops a message that its person leaves held for 5 minutes.
IDLE_PATIENCE_S = 60
HELD_PATIENCE_S = 330


class Follower:
    def __init__(self, order: Order, chat_id: str = "") -> None:
        self._order, self._transcripts = order, TRANSCRIPTS_BY_LINE.require(order.client)
        self._chat_id = chat_id or order.chat_id
        self._file: Path | None = None
        self._offset = order.offset
        self._turn: Turn | None = None

    def arrived(self) -> bool:
        """Read what is new, and say whether the message is in the transcript."""
        if not self._file and (chat := self._transcripts.saved_chat(self._chat_id)):
            self._file = chat.transcript
        try:
            if self._file:
                self._read(self._file)
        except FileNotFoundError:
            self._file = None  # Archiving a chat moves its transcript.
        return self._turn is not None

    def _read(self, file: Path) -> None:
        for row, end in jsonl.oldest_first(file, self._transcripts.NEEDLES, self._offset):
            for entry in self._transcripts.entries(row) if row else ():
                if not self._turn and entry.kind == "prompt" and prompts.carries(entry.text, self._order.id):
                    self._turn = Turn()
                if self._turn and self._turn.outcome and entry.kind == "start":
                    return
                if self._turn:
                    self._turn.add(entry)
            self._offset = end

    async def arrival(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(ARRIVAL_S):
                while not await asyncio.to_thread(self.arrived):
                    await asyncio.sleep(READ_EVERY_S / 5)

    async def reply(self, delivery: str, report: Report) -> Turn:
        """A busy chat is waited for as long as it takes. One that has closed, or sits idle, will never answer."""
        patience = HELD_PATIENCE_S if delivery == "waiting on approval" else IDLE_PATIENCE_S
        checked_at = active_at = time.monotonic()
        status = delivery
        while True:
            activity = None
            if time.monotonic() - checked_at > CHECK_EVERY_S:
                # Before the read, so that an answer written just before the chat closed is not missed.
                chat = SavedChat(self._order.app, self._chat_id, "", "", 0, self._file)
                [activity] = await self._transcripts.activities([chat])
                checked_at = time.monotonic()
            await asyncio.to_thread(self.arrived)
            if self._turn and self._turn.outcome:
                return self._turn
            if activity and status != (status := self._status(status, activity)):
                await report("status", how=status)
            if activity in ("busy", "waiting on approval", "open"):
                active_at = checked_at
            elif activity == "closed" or (activity == "idle" and checked_at - active_at > patience):
                raise Refused(self._why_no_answer(activity, delivery))
            await asyncio.sleep(READ_EVERY_S)

    def _status(self, before: str, activity: str) -> str:
        if activity == "waiting on approval":
            return activity
        return "started" if self._turn and before in ("waiting on approval", "queued") else before

    def _why_no_answer(self, activity: str, delivery: str) -> str:
        if self._turn:
            what = "closed" if activity == "closed" else "stopped"
            return f"the chat took the message, but {what} before it answered. `read_chat` shows how far it got."
        if delivery == "queued":
            return f"the chat is {activity} and has not taken the message from its queue. It may still run it later."
        return f"the chat is {activity} and the message is not in its transcript. Read it before you send again."
