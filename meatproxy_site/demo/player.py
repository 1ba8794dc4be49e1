"""One scripted chat. It calls the tools over MCP, and runs the hook program around each call as its client would."""

import asyncio
import json
import re
import subprocess
import sys
import uuid
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from bridge.clients import claude, codex
from meatproxy_site.cli.output import show
from meatproxy_site.demo.stage import Stage
from meatproxy_site.mcp.shim.link import Link, Lost
from rooms.home.client import NotSent
from rooms.home.refused import REFUSED, Refused

SCRIPTED = (
    "This is a scripted demo with no model behind it, so I can't act on that. A real agent would take your message "
    "as an instruction, ahead of anything another agent says. `meat-proxy install` connects yours."
)
# A refusal is the person's doing, such as Pause, so the script stands still until they undo it.
RETRY_S = 1
# A dismissal sends the agent nothing, so the script looks for one this often.
DISMISSAL_S = 3
_MESSAGE = re.compile(r"^#(\d+) (.+?)( \(human\))?(?: -> (.+?))?(?: \[(.*?)\])?: (.*(?:\n  .*)*)", re.MULTILINE)


class Heard(NamedTuple):
    id: int
    sender: str
    is_human: bool
    to: str
    marks: str
    text: str


class Player:
    def __init__(self, name: str, stage: Stage, pace: float, *, leads: bool = False) -> None:
        self.name, self._stage, self._pace, self._leads = name, stage, pace, leads
        self._session_id, self._request_ids = str(uuid.uuid4()), count()
        self._link = Link(lambda: stage.server)
        self._inbox: list[Heard] = []
        self._seen: set[int] = set()

    async def start(self, prompt: str) -> None:
        await self._hook("SessionStart", source="startup")
        await self._hook("UserPromptSubmit", prompt=prompt)
        await self.call("history")

    async def think(self, beats: float = 1) -> None:
        await asyncio.sleep(beats * self._pace)

    async def call(self, tool: str, **arguments: object) -> str:
        return await self._call(tool, **{"me": self.name, "room": str(self._stage.repository), **arguments})

    async def _call(self, tool: str, **arguments: object) -> str:
        told = ""
        while True:
            try:
                return await self._attempt(tool, arguments)
            except (NotSent, Lost):
                raise Refused("the demo's server has stopped. Run `meat-proxy demo` again.") from None
            except Refused as refusal:
                if told != refusal.reason:
                    show(f"{self.name} is held up: {(told := refusal.reason)}")
            await asyncio.sleep(RETRY_S)

    async def say(self, to: str, text: str, **arguments: object) -> None:
        await self.call("send", to=to, text=text, wait=False, **arguments)
        show(f"{self.name} -> {to}: {text.splitlines()[0]}")

    async def hear(self, sender: str) -> Heard:
        """The next message from this agent."""
        while not (heard := await self._pick(lambda heard: heard.sender == sender and not heard.is_human)):
            await self._fetch()
        return heard

    async def ask(self, text: str, *options: str) -> str:
        """The ask's id, such as #12."""
        return str(re.findall(r"#\d+", await self.call("session_ask", text=text, options=options))[0])

    async def answer_to(self, ask: str) -> Heard | None:
        """The human's answer, or None if they dismissed the question."""
        while True:
            # Before the mail is read, so that an answer is never taken for a dismissal.
            is_open = "asks human" in await self._call("who")
            await self._fetch(timeout=DISMISSAL_S if is_open else 0)
            answer = await self._pick(lambda heard: heard.is_human and f"re {ask}" in heard.marks.split(", "))
            if answer or not is_open:
                return answer

    async def admit_script(self, typed: Heard) -> None:
        await self.say("human", SCRIPTED, kind="ack", reply_to=typed.id)  # An ack spends no turn.

    async def write(self, path: str, text: str) -> None:
        while await self.ask_the_guard(path):
            await asyncio.sleep(RETRY_S)
        (self._stage.repository / path).write_text(text, encoding="utf-8")
        await self.think()

    async def ask_the_guard(self, path: str) -> str:
        """Why this chat may not edit the file, if it may not."""
        if self.name == "claude":
            return await self._hook("PreToolUse", **_use("Edit", {"file_path": str(self._stage.repository / path)}))
        patch = f"*** Begin Patch\n*** Update File: {path}\n*** End Patch\n"
        return await self._hook("PreToolUse", **_use("apply_patch", {"command": patch}))

    async def run_tests(self) -> str:
        """The failed assertion, or how many tests passed."""
        output = await self._python("-B", "-m", "unittest", "discover", "-s", str(self._stage.repository))
        if failure := re.search(r"^\w*Error: .*", output, re.MULTILINE):
            return failure[0].strip()
        return f"{re.findall(r'Ran (.+) in', output)[0]} pass"

    async def _fetch(self, **arguments: object) -> None:
        for number, name, human, to, marks, text in _MESSAGE.findall(await self.call("wait", **arguments)):
            if int(number) not in self._seen:  # One whose receipt was missed is shown again.
                self._seen.add(int(number))
                self._inbox.append(Heard(int(number), name, bool(human), to, marks, text))

    async def _pick(self, is_awaited: Callable[[Heard], bool]) -> Heard | None:
        """Whatever else the human has written gets a reply."""
        while self._inbox:
            if is_awaited(heard := self._inbox.pop(0)):
                return heard
            if heard.is_human and (heard.to or self._leads):
                await self.admit_script(heard)
        return None

    async def _attempt(self, tool: str, arguments: dict[str, Any]) -> str:
        use = _use((claude if self.name == "claude" else codex).CLIENT.tool_prefix + tool, arguments)
        if denial := await self._hook("PreToolUse", **use):
            raise Refused(denial)
        own = {"claude": {"claudecode/toolUseId": use["tool_use_id"]}}
        meta = own.get(self.name, {"sessionId": self._session_id, "callId": use["tool_use_id"]})
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        request = {"jsonrpc": "2.0", "id": next(self._request_ids), "method": "tools/call", "params": params}
        result = (await self._link.mcp(request))["result"]
        text: str = result["content"][0]["text"]
        if result["isError"]:
            raise Refused(text.removeprefix(REFUSED))
        await self._hook("PostToolUse", **use, tool_response=result["content"] if self.name == "claude" else result)
        return text

    async def _hook(self, event: str, **fields: object) -> str:
        """The reason for a denial, or nothing."""
        payload = {"hook_event_name": event, "session_id": self._session_id, "cwd": str(self._stage.repository)}
        program = str(self._stage.home / "hook.py")
        verdict = await self._python("-S", program, self.name, stdin=json.dumps(payload | fields))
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
