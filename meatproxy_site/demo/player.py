"""One scripted chat. It calls the tools over MCP, and runs the hook program around each call as its client would."""

import asyncio
import json
import re
import subprocess
import sys
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from bridge.clients.claude import client as claude
from bridge.clients.codex import client as codex
from meatproxy_site.cli.output import show
from meatproxy_site.demo.stage import Stage, commit_all
from meatproxy_site.mcp.shim.link import Link, Lost
from rooms.home.client import NotSent
from rooms.home.refused import REFUSED, Refused

SCRIPTED = (
    "This is a scripted demo with no model behind it, so I can't act on that. A real agent would take your message "
    "as an instruction, ahead of anything another agent says. `meat-proxy install` connects yours."
)
LEAD = "claude"
# The tools that take no name.
NAMELESS = ("tasks", "changes", "who")
# While a pause lasts, the script tries again this often.
RETRY_S = 1
# A dismissal sends the agent nothing, so the script looks up this often while it waits for the person.
GLANCE_S = 3
# Once the script is over, there is nothing to look up for.
LONG_WAIT_S = 50
# Too long for a lead to wait.
LIMIT_LASTS = timedelta(minutes=45)
_MESSAGE = re.compile(r"^#(\d+) (.+?)( \(human\))?(?: -> (.+?))?(?: \[(.*?)\])?: (.*(?:\n  .*)*)", re.MULTILINE)


class Heard(NamedTuple):
    """From the human."""

    id: int
    to: str
    marks: list[str]
    text: str


class ServerStopped(Exception):
    """No refusal, since no move of the script gets past it."""


class Player:
    def __init__(self, name: str, client: str, checkout: Path, stage: Stage, pace: float) -> None:
        self.name, self.checkout, self.is_at_limit = name, checkout, False
        # To its question for the human.
        self.answer: Heard | None = None
        self._client, self._stage, self._pace = client, stage, pace
        self._session_id, self._request_ids = str(uuid.uuid4()), count()
        self._link = Link(lambda: stage.server)
        self._ask, self._held_up_by = "", ""
        self._seen: set[int] = set()

    async def start(self, prompt: str) -> None:
        await self._hook("SessionStart", source="startup")
        await self._hook("UserPromptSubmit", prompt=prompt)
        await self.insist("history")

    async def think(self, beats: float = 1) -> None:
        await asyncio.sleep(beats * self._pace)

    async def call(self, tool: str, **arguments: object) -> str:
        own = {} if tool in NAMELESS else {"me": self.name}
        try:
            return await self._attempt(tool, {**own, "room": str(self.checkout), **arguments})
        except (NotSent, Lost):
            raise ServerStopped from None

    @asynccontextmanager
    async def unless_refused(self) -> AsyncIterator[None]:
        """A refusal is the person's doing, such as Pause or Cancel. It ends this move, and the script looks again."""
        try:
            yield
        except Refused as refusal:
            if self._held_up_by != refusal.reason:
                show(f"Held up: {refusal.reason}")
            self._held_up_by = refusal.reason
            await asyncio.sleep(RETRY_S)

    async def insist(self, tool: str, **arguments: object) -> str:
        """For a call that only a pause can refuse."""
        while True:
            async with self.unless_refused():
                return await self.call(tool, **arguments)

    async def say(self, to: str, text: str, **arguments: object) -> None:
        await self.think()
        await self.call("send", to=to, text=text, wait=False, **arguments)
        show(f"{self.name} -> {to}: {text}")

    async def add(self, **task: object) -> str:
        """The task's id."""
        added = str(re.findall(r"T\d+", await self.insist("task_add", **task))[0])
        show(f"{self.name} adds {added}: {task['title']}")
        await self.think(0.5)
        return added

    async def take(self, task: str) -> None:
        await self.read_mail()
        await self.update(task, "take")

    async def update(self, task: str, action: str, **arguments: str) -> None:
        told = await self.call("task_update", task=task, action=action, **arguments)
        show(f"{self.name}: {told.partition('.')[0]}.")
        await self.think()

    async def ask(self, text: str, *options: str) -> None:
        self._ask = re.findall(r"#\d+", await self.insist("session_ask", text=text, options=options))[0]

    async def read_mail(self, timeout: float = 0) -> None:
        """The script knows what the agents say. What the human has written gets a reply."""
        for number, _, human, to, marks, text in _MESSAGE.findall(await self.call("wait", timeout=timeout)):
            if human and int(number) not in self._seen:  # One whose receipt was missed is shown again.
                self._seen.add(int(number))
                await self._reply_to(Heard(int(number), to, marks.split(", "), text))

    async def listen(self, timeout: float = GLANCE_S) -> None:
        async with self.unless_refused():
            await self.read_mail(timeout)

    async def listen_for_good(self) -> None:
        while True:
            await self.listen(LONG_WAIT_S)

    async def hit_the_limit(self) -> None:
        resets = f"{datetime.now(UTC) + LIMIT_LASTS:%I:%M%p}".lstrip("0").lower()
        line = f"You've hit your session limit · resets {resets} (UTC)"
        await self._hook("StopFailure", error="rate_limit", last_assistant_message=line)
        self.is_at_limit = True
        show(f"{self.name} hits its usage limit.")

    async def come_back(self) -> None:
        await self._hook("UserPromptSubmit", prompt="Go on")
        self.is_at_limit = False
        await self.listen(0)

    async def write(self, path: str, text: str) -> None:
        async with self._using(self._edit_of(self.checkout / path)):
            (self.checkout / path).write_text(text, encoding="utf-8")
            await self.think()

    async def commit(self, subject: str, files: dict[str, str]) -> None:
        for path, text in files.items():
            await self.write(path, text)
        await asyncio.to_thread(commit_all, self.checkout, subject, self._stage.environment)

    async def run_tests(self, checkout: Path | None = None) -> str:
        """The first failure, or how many tests passed."""
        async with self._using(_use("Bash", {"command": "python -m unittest"})):
            output = await self._python("-B", "-m", "unittest", "discover", "-s", str(checkout or self.checkout))
            await self.think()
        if failure := re.search(r"^\w*Error: .*", output, re.MULTILINE):
            return failure[0].strip()
        return f"all {re.findall(r'Ran (.+) in', output)[0]} pass"

    async def _reply_to(self, typed: Heard) -> None:
        if f"re {self._ask}" in typed.marks:
            self.answer = typed
        elif "handoff" in typed.marks and (given := re.match(r"(T\d+) is yours", typed.text)):
            await self.update(given[1], "drop", note=SCRIPTED)
        elif "handoff" in typed.marks and not typed.text.startswith("On T"):
            return  # A verdict, which the script finds on the task.
        elif typed.to or self.name == LEAD:
            await self.say("human", SCRIPTED, kind="ack", reply_to=typed.id)  # An ack spends no turn.

    def _edit_of(self, file: Path) -> dict[str, Any]:
        if self._client == "claude":
            return _use("Edit", {"file_path": str(file)})
        return _use("apply_patch", {"command": f"*** Begin Patch\n*** Update File: {file}\n*** End Patch\n"})

    @asynccontextmanager
    async def _using(self, use: dict[str, Any]) -> AsyncIterator[None]:
        """One of the client's own tools."""
        if denial := await self._hook("PreToolUse", **use):
            raise Refused(denial)
        yield
        await self._hook("PostToolUse", **use, tool_response="")

    async def _attempt(self, tool: str, arguments: dict[str, Any]) -> str:
        use = _use((claude if self._client == "claude" else codex).CLIENT.tool_prefix + tool, arguments)
        if denial := await self._hook("PreToolUse", **use):
            raise Refused(denial)
        own = {"claude": {"claudecode/toolUseId": use["tool_use_id"]}}
        meta = own.get(self._client, {"sessionId": self._session_id, "callId": use["tool_use_id"]})
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        request = {"jsonrpc": "2.0", "id": next(self._request_ids), "method": "tools/call", "params": params}
        result = (await self._link.mcp(request))["result"]
        text: str = result["content"][0]["text"]
        if result["isError"]:
            raise Refused(text.removeprefix(REFUSED))
        await self._hook("PostToolUse", **use, tool_response=result["content"] if self._client == "claude" else result)
        return text

    async def _hook(self, event: str, **fields: object) -> str:
        """The reason for a denial, or nothing."""
        payload = {"hook_event_name": event, "session_id": self._session_id, "cwd": str(self.checkout)}
        program = str(self._stage.home / "hook.py")
        verdict = await self._python("-S", program, self._client, stdin=json.dumps(payload | fields))
        return str(json.loads(verdict or "{}").get("hookSpecificOutput", {}).get("permissionDecisionReason", ""))

    async def _python(self, *arguments: str, stdin: str = "") -> str:
        done = await asyncio.to_thread(
            subprocess.run,
            [sys.executable, "-I", *arguments],
            env=self._stage.environment,
            input=stdin.encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl+C is for the demo, which lets this finish.
        )
        return done.stdout.decode(errors="replace")


def _use(tool: str, tool_input: dict[str, Any]) -> dict[str, Any]:
    return {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"call_{uuid.uuid4().hex}"}
