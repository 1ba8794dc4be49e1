"""The real OpenCode, against a scripted Anthropic API. There a text ends before the call after it begins."""

import json
import uuid

from tests.support.clients.claude import events_of, message_of
from tests.support.clients.scripted import Failure, ScriptedClient, text_in
from tests.support.clients.terminal import Terminal
from tests.support.isolation import free_port

OFFLINE = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
}
SUMMARY = "A summary."


class OpenCode(ScriptedClient):
    name = "opencode"
    run_for_real = ("troubles", "launching")

    def __init__(self, rig):
        super().__init__(rig)
        self.folder = rig.home / ".config" / "opencode"
        self.folder.mkdir(parents=True)
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{self.model_url}/v1", "apiKey": "dummy"},
            "models": {"model": {"tool_call": True, "limit": {"context": 200_000, "output": 8_000}}},
        }
        settings = {"model": "scripted/model", "enabled_providers": ["scripted"], "provider": {"scripted": provider}}
        (self.folder / "opencode.json").write_text(f"// Mine\n{json.dumps(settings, indent=2)}\n")
        # A registry that does not answer, whose retries must not hold up a start.
        rig.env |= OFFLINE | {"npm_config_registry": f"http://127.0.0.1:{free_port()}"}

    def headless(self, prompt, *options):
        return self.rig.spawn("opencode", "env", f"PWD={self.rig.project}", "opencode", "run", *options, prompt)

    def tui(self, prompt, *options):
        return Terminal(self.rig, "opencode", "--prompt", prompt, *options)

    def say(self, text):
        self.answer([{"type": "text", "text": text}])

    def call(self, tool, /, **arguments):
        """As models do, it says something first."""
        call = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": arguments}
        self.answer([{"type": "text", "text": "One moment."}, call])

    def mcp(self, server, tool, /, **arguments):
        self.call(f"{server}_{tool}", **arguments)

    def shell(self, command):
        self.call("bash", command=command)

    def edit(self, path, old, new):
        self.call("edit", filePath=str(path), oldString=old, newString=new)

    def fail(self, status, message, **headers):
        self.answer(Failure(status, {"type": "error", "error": {"type": "api_error", "message": message}}, headers))

    def respond(self, path, body):
        news = []
        for message in body["messages"]:
            news = [] if message["role"] == "assistant" else [*news, message]
        # Its own requests, for a title or a summary, offer no tools.
        blocks = self.hold(text_in(news), body) if body.get("tools") else [{"type": "text", "text": SUMMARY}]
        return events_of(message_of(blocks, body["model"]))


DRIVER = OpenCode
