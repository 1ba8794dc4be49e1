"""The recurring cast. Each goes in by a public door: MCP over HTTP, and for a hooked chat, its hooks."""

import json
import re
import uuid
from concurrent.futures import Future
from itertools import count
from pathlib import Path
from threading import Thread

import httpx

from bridge import hook as installed_hook
from bridge.clients.registry import CLIENTS
from tests.support.waiting import PATIENCE, wait_until

SAMPLES = Path(__file__).with_name("clients") / "samples"
# The hooks that these chats fire must not fail open just because the machine is busy.
installed_hook.PATIENCE = PATIENCE
http = httpx.Client(timeout=90, trust_env=False, limits=httpx.Limits(max_connections=None))


def in_background(function, *args, **kwargs):
    future = Future()

    def run():
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def sample(client, name):
    """A hook payload as the real client sent it."""
    return json.loads((SAMPLES / client / "hooks" / f"{name}.json").read_bytes())


class Result(str):
    """A tool's text."""

    refused = False

    @property
    def id(self):
        """The first id in it, which for `send` is the new message's."""
        return int(re.search(r"#(\d+)", self)[1])

    @property
    def texts(self):
        """The first line of each message in it."""
        return re.findall(r"^#\d+ .*?: (.*)$", self, re.MULTILINE)


class Agent:
    """A plain MCP client. A refusal fails the test, unless the call is made through `refused`."""

    def __init__(self, server, name, room):
        self.server, self.name, self.room = server, name, str(room)
        self.connection = uuid.uuid4().hex
        self._ids = count()

    @property
    def headers(self):
        return self.server.headers | {"mcp-session-id": self.connection}

    def request(self, tool, arguments, meta=None):
        params = {"name": tool, "arguments": arguments, "_meta": meta or {}}
        self.last_request_id = next(self._ids)
        return {"jsonrpc": "2.0", "id": self.last_request_id, "method": "tools/call", "params": params}

    def post(self, tool, arguments, meta=None):
        body = json.dumps(self.request(tool, arguments, meta))
        response = http.post(f"{self.server.url}/mcp", content=body, headers=self.headers)
        assert response.status_code == 200, response.text
        answer = json.loads(response.text.rpartition("\ndata: ")[2])
        if "error" in answer:
            return Result(answer["error"]["message"])
        result = Result(answer["result"]["content"][0]["text"])
        result.refused = answer["result"]["isError"]
        return result

    def attempt(self, tool, **arguments):
        """Call any tool with exactly these arguments."""
        return self.post(tool, arguments)

    def call(self, tool, **arguments):
        """Call a room tool as this agent. Pass `me=None` or `room=None` to leave one out."""
        result = self.attempt(tool, **self._in_room(arguments))
        assert not result.refused, result
        return result

    def refused(self, tool, **arguments):
        result = self.attempt(tool, **self._in_room(arguments))
        assert result.refused, result
        assert result.startswith("Refused: ")
        return result

    def _in_room(self, arguments):
        given = {"me": self.name, "room": self.room, **arguments}
        return {name: value for name, value in given.items() if value is not None}

    def join(self):
        self.call("history")
        return self

    def send(self, text, **arguments):
        return self.call("send", **{"text": text, "wait": False, **arguments})

    def read(self, **arguments):
        return self.call("wait", timeout=0, **arguments)

    def claim(self, *paths, **arguments):
        return self.call("claim", paths=[str(path) for path in paths], **arguments)

    def park(self, tool="wait", **arguments):
        """Start a blocking call, and return its future once the agent is listening."""
        future = in_background(self.attempt, tool, **self._in_room({"timeout": 30, **arguments}))
        wait_until(lambda: future.done() or self.is_listening(), f"{self.name} to listen")
        return future

    def is_listening(self):
        return f" {self.name} (listening" in self.post("history", {"room": self.room, "limit": 1})

    def cancel(self, request_id):
        notice = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}
        assert http.post(f"{self.server.url}/mcp", json=notice, headers=self.headers).status_code == 202


class Chat(Agent):
    """Stands in for one chat of a real client: it fires the hooks, and sends the ids, that the real one does."""

    def __init__(self, server, client, name, room, cwd):
        super().__init__(server, name, room)
        self.client, self.cwd = client, str(cwd)
        self.session_id = str(uuid.uuid4())
        self.environment = {}
        self.permission_mode = "default"
        self.confirms = True
        # All that its hooks added to the model's context around tool calls.
        self.told = []

    def payload(self, event, **fields):
        common = {"session_id": self.session_id, "cwd": self.cwd, "permission_mode": self.permission_mode}
        return {**common, "hook_event_name": event, **fields}

    def hook_output(self, event, handler="", **fields):
        """Fire a hook, through the hook program's own code, and return what it would print."""
        variables = "".join(f"{name}={value}\0" for name, value in self.environment.items())
        body = (variables + json.dumps(self.payload(event, **fields))).encode()
        return installed_hook.ask(str(self.server.home), f"{self.client}/{handler}".rstrip("/"), body).decode()

    def hook(self, event, **fields):
        """What the model is shown by this hook: a denial's reason, added context, or nothing."""
        verdict = json.loads(self.hook_output(event, **fields) or "{}")
        specific = verdict.get("hookSpecificOutput", {})
        shown = Result(
            specific.get("permissionDecisionReason") or specific.get("additionalContext") or verdict.get("reason", "")
        )
        shown.refused = specific.get("permissionDecision") == "deny"
        return shown

    def meta(self, tool_use_id):
        if self.client == "claude":
            return {"claudecode/toolUseId": tool_use_id}
        ids = {"sessionId": self.session_id, "threadId": self.session_id, "callId": tool_use_id}
        return ids | {"x-codex-turn-metadata": {"session_id": self.session_id}}

    def attempt(self, tool, **arguments):
        use = {
            "tool_name": CLIENTS[self.client].tool_prefix + tool,
            "tool_input": arguments,
            "tool_use_id": f"call_{uuid.uuid4().hex}",
        }
        before = self.hook("PreToolUse", **use)
        if before.refused:
            return before
        result = self.post(tool, arguments, self.meta(use["tool_use_id"]))
        blocks = [{"type": "text", "text": result}]
        response = blocks if self.client == "claude" else {"content": blocks, "isError": False}
        after = self.hook("PostToolUse", **use, tool_response=response) if self.confirms and not result.refused else ""
        self.told += filter(None, (before, after))
        return result

    def editing(self, path):
        """The fields of a hook around an edit of this file, with the client's own editing tool."""
        if self.client == "claude":
            return {"tool_name": "Edit", "tool_input": {"file_path": str(Path(self.cwd, path))}}
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-old\n+new\n*** End Patch\n"
        return {"tool_name": "apply_patch", "tool_input": {"command": patch}}

    def try_edit(self, path, **fields):
        return self.hook("PreToolUse", **self.editing(path), tool_use_id=f"call_{uuid.uuid4().hex}", **fields)

    def try_command(self, command):
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=uuid.uuid4().hex)

    def prompt(self, text):
        return self.hook("UserPromptSubmit", prompt=text)

    def stop(self):
        return self.hook("Stop", stop_hook_active=False)

    def end(self, reason="other"):
        self.hook("SessionEnd", reason=reason)
