"""One `claude -p` process in stream-json mode, which takes more messages while it runs."""

import asyncio
import json
import subprocess
import tempfile
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

from bridge.clients.shared.programs import client_environment, find_program
from bridge.transcripts.jsonl import LINE_BYTES
from bridge.transcripts.turns import Turn
from rooms.home.processes import terminate_launched

SEND_NOW = "interrupt_send_now_v1"
ERROR_CHARACTERS = 500


class HeadlessClaude:
    def __init__(self, process: asyncio.subprocess.Process, errors: IO[bytes]) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._stdin, self._stdout, self._errors = process, process.stdin, process.stdout, errors
        self._unanswered: set[str] = set()
        self._capabilities: list[str] = []
        self._waiting: list[asyncio.Future[Turn]] = []
        self.started = asyncio.Event()

    @property
    def busy(self) -> bool:
        return bool(self._unanswered)

    @property
    def exited(self) -> bool:
        return self._stdout.at_eof()

    def send(self, text: str, *, now: bool = False) -> asyncio.Future[Turn]:
        """The future holds the result that leaves no message unanswered, so messages sent together share one."""
        message = str(uuid.uuid4())
        # No `origin` is given: to Claude that would say that the person typed this.
        self._write({"type": "user", "uuid": message, "message": {"role": "user", "content": text}})
        if now and self.busy:
            self.interrupt(**({"send_now": True, "message_uuid": message} if SEND_NOW in self._capabilities else {}))
        self._unanswered.add(message)
        self._waiting.append(asyncio.get_running_loop().create_future())
        return self._waiting[-1]

    def interrupt(self, **details: object) -> None:
        request = {"subtype": "interrupt", **details}
        self._write({"type": "control_request", "request_id": str(uuid.uuid4()), "request": request})

    def _write(self, frame: dict[str, Any]) -> None:
        self._stdin.write(json.dumps(frame).encode() + b"\n")

    async def _listen(self) -> None:
        while not self._stdout.at_eof():
            with suppress(ValueError):  # A line that is too long, or not JSON, is no result.
                self._take(json.loads(await self._stdout.readline()))
        code = await self._process.wait()
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip()[-ERROR_CHARACTERS:]
        self._settle(Turn(outcome="failed", error=f"`claude -p` exited with code {code}. {said}".strip()))
        self.started.set()

    def _take(self, frame: Any) -> None:
        match frame:
            case {"type": "system", "subtype": "init"}:
                self._capabilities = frame.get("capabilities") or []
                self.started.set()
            case {"type": "result"}:
                # A background task ends in a result that names no message. So does a failure to start.
                nameless = self._unanswered if frame.get("is_error") or not self._capabilities else ()
                self._unanswered = self._unanswered - set(frame.get("user_message_uuids") or nameless)
                if not self._unanswered:
                    self._settle(_as_turn(frame))

    def _settle(self, turn: Turn) -> None:
        for result in self._waiting:
            if not result.done():
                result.set_result(turn)
        self._waiting, self._unanswered = [], set()


def _as_turn(result: dict[str, Any]) -> Turn:
    said = str(result.get("result") or "")
    if str(result.get("terminal_reason")).startswith("aborted"):
        return Turn(outcome="interrupted")
    if result.get("is_error"):
        return Turn(outcome="failed", error=said or " ".join(map(str, result.get("errors") or [result.get("subtype")])))
    if denied := sorted({str(denial.get("tool_name")) for denial in result.get("permission_denials") or ()}):
        said += f"\n\n[Its permission mode refused: {', '.join(denied)}.]"
    return Turn(answer=said, outcome="completed")


@asynccontextmanager
async def run(chat_id: str, cwd: str, mode: str, *, resume: bool) -> AsyncIterator[HeadlessClaude]:
    """The process ends with the block. Resuming a chat that is open elsewhere would fork it: check first."""
    chat = f"--resume={chat_id}" if resume else f"--session-id={chat_id}"
    with tempfile.TemporaryFile() as errors:
        process = await asyncio.create_subprocess_exec(
            find_program("claude"), "-p", chat, f"--permission-mode={mode}",
            "--input-format=stream-json", "--output-format=stream-json", "--verbose",
            cwd=cwd, env=client_environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
            limit=LINE_BYTES,
        )  # fmt: skip
        claude = HeadlessClaude(process, errors)
        listening = asyncio.create_task(claude._listen())
        try:
            yield claude
            if claude.busy:
                claude.interrupt()
            claude._stdin.close()
            await listening
        finally:
            listening.cancel()
            if process.returncode is None:
                terminate_launched(process.pid)
