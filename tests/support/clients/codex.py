"""The real Codex, against a scripted OpenAI Responses API."""

import json
import os
import subprocess
import uuid

from tests.support.clients.scripted import Failure, ScriptedClient, text_in
from tests.support.clients.terminal import Terminal
from tests.support.waiting import PATIENCE, wait_until

CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
# By default a turn starts without the tools of a server that takes over a second, and a script cannot adapt.
mcp_optional_startup_grace_ms = 60000

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "DUMMY_KEY"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
"""
TITLE = "Scripted chat"


class Codex(ScriptedClient):
    name = "codex"
    run_for_real = ("dialogs", "steering", "launching", "troubles")

    def __init__(self, rig):
        super().__init__(rig)
        self.config = rig.home / ".codex" / "config.toml"
        self.config.parent.mkdir()
        self.config.write_text(CONFIG.format(url=self.model_url, project=rig.project))
        self.daemon = None
        rig.env["DUMMY_KEY"] = "dummy"

    def headless(self, prompt, *options):
        return self.rig.spawn("codex", "codex", "exec", *options, prompt)

    def tui(self, prompt, *options):
        if "--no-daemon" not in options:
            self.start_daemon()
        return Terminal(self.rig, "codex", *options, prompt)

    def start_daemon(self):
        """Start the shared app-server by hand. Left to a TUI, that copies 400 MB and runs an updater."""
        if self.daemon is None or self.daemon.poll() is not None:
            self.daemon = self.rig.spawn("codex-daemon", "codex", "app-server", "--listen", "unix://")
            control = self.config.parent / "app-server-control" / "app-server-control.sock"
            wait_until(control.exists, "Codex's control socket")

    def request(self, method, **params):
        """Make one call to a private app-server. It sees the settings, but no open chat."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "rig", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": method, "params": params},
        ]
        with subprocess.Popen(
            ["timeout", str(PATIENCE), "codex", "app-server"], env=self.rig.env, cwd=self.rig.project,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
        ) as server:  # fmt: skip
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            reply = next((message for message in map(json.loads, server.stdout) if message.get("id") == 2), {})
        if "result" not in reply:
            raise RuntimeError(f"codex app-server, {method}: {reply or 'no answer'}")
        return reply["result"]

    def configure(self, key, value):
        """Merge a value into config.toml, through Codex itself."""
        self.request("config/batchWrite", edits=[{"keyPath": key, "mergeStrategy": "upsert", "value": value}])

    def allow(self, server):
        """Let a registered MCP server's tools run unasked, as a person's "always allow" does."""
        self.configure(f"mcp_servers.{server}.default_tools_approval_mode", "approve")

    def trust_hooks(self):
        """Trust the hooks as they are now, as a person does at "Hooks need review"."""
        [found] = self.request("hooks/list", cwds=[str(self.rig.project)])["data"]
        self.configure("hooks.state", {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]})

    def say(self, text):
        """End the turn."""
        self.answer(_final_answer(text))

    def call(self, tool, /, **arguments):
        self.answer(_function_call(tool, arguments))

    def mcp(self, server, tool, /, **arguments):
        self.answer(_function_call(tool, arguments) | {"namespace": "mcp__" + server.replace("-", "_")})

    def shell(self, command, **options):
        self.call("exec_command", cmd=command, **options)

    def apply_patch(self, patch):
        self.answer({"type": "custom_tool_call", "name": "apply_patch", "input": patch})

    def edit(self, path, old, new):
        name = os.path.relpath(path, self.rig.project)
        self.apply_patch(f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n")

    def code(self, javascript):
        """Code mode, which is how current models reach tools: `await tools.NAME(args)`."""
        self.answer({"type": "custom_tool_call", "name": "exec", "input": javascript})

    def hit_limit(self, resets_at):
        window = {"used-percent": 100, "window-minutes": 300, "reset-at": resets_at}
        error = {"type": "usage_limit_reached", "message": "No", "plan_type": "plus", "resets_at": resets_at}
        self.answer(Failure(429, {"error": error}, {f"x-codex-primary-{key}": value for key, value in window.items()}))

    def respond(self, path, body):
        if not path.endswith("/responses"):
            return None
        if "format" in (body.get("text") or {}):  # Codex's own request for the chat's name.
            return _events(_final_answer(json.dumps({"title": TITLE})))
        news = []
        for item in body["input"]:
            by_model = item.get("role") == "assistant" or item.get("type", "").endswith("_call")
            news = [] if by_model else [*news, item]
        return _events(self.hold(text_in(news), body))


DRIVER = Codex


def _final_answer(text):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "phase": "final_answer", "content": content}


def _function_call(name, arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def _events(output):
    token = uuid.uuid4().hex[:12]
    item = {"id": f"item_{token}", **output}
    yield {"type": "response.created", "response": {"id": f"resp_{token}"}}
    if item["type"] == "message":
        yield {"type": "response.output_item.added", "item": item | {"content": []}}
        yield {"type": "response.output_text.delta", "delta": item["content"][0]["text"]}
    elif item["type"] in ("function_call", "custom_tool_call"):
        item["call_id"] = f"call_{token}"
    yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": {"id": f"resp_{token}", "usage": usage}}
