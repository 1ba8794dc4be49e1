"""The real Claude Code, against a scripted Anthropic Messages API."""

import json
import uuid

from tests.support.clients.scripted import Failure, ScriptedClient, text_in
from tests.support.clients.terminal import Terminal

DUMMY_KEY = "sk-ant-dummy-00000000000000000000"
# Side requests that reuse the chat's tool list can only be told by their prompt.
SIDE_PROMPTS = ("[SUGGESTION MODE", "Respond with TEXT ONLY")


class Claude(ScriptedClient):
    name = "claude"
    run_for_real = ("dialogs", "steering", "launching", "troubles")

    def __init__(self, rig):
        super().__init__(rig)
        self.settings = rig.home / ".claude" / "settings.json"
        self.settings.parent.mkdir()
        self.settings.write_text(json.dumps({"skipDangerousModePermissionPrompt": True}))
        self.config = rig.home / ".claude.json"
        past_first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(rig.project): {"hasTrustDialogAccepted": True}},
        }
        self.config.write_text(json.dumps(past_first_run))
        rig.env |= {
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": self.model_url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def headless(self, prompt, *options):
        return self.rig.spawn("claude", *_command("-p", prompt, *options))

    def tui(self, prompt, *options):
        return Terminal(self.rig, *_command(prompt, *options))

    def allow(self, server):
        """Let a registered MCP server's tools run unasked, as a person's "always allow" does."""
        settings = json.loads(self.settings.read_text())
        settings.setdefault("permissions", {}).setdefault("allow", []).append(f"mcp__{server}")
        self.settings.write_text(json.dumps(settings))

    def say(self, text):
        """End the turn."""
        self.answer({"type": "text", "text": text})

    def call(self, tool, /, **arguments):
        self.answer({"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:24]}", "name": tool, "input": arguments})

    def mcp(self, server, tool, /, **arguments):
        self.call(f"mcp__{server}__{tool}", **arguments)

    def shell(self, command):
        self.call("Bash", command=command)

    def edit(self, path, old, new):
        self.call("Read", file_path=str(path))  # Claude edits only what it has read.
        self.shown()
        self.call("Edit", file_path=str(path), old_string=old, new_string=new)

    def subscribe(self):
        """Only a chat that is signed in to a plan has a usage limit. Call it before the chat starts."""
        self.rig.env["CLAUDE_CODE_OAUTH_TOKEN"] = self.rig.env.pop("ANTHROPIC_API_KEY")

    def hit_limit(self, resets_at):
        facts = {"status": "rejected", "overage-status": "rejected", "representative-claim": "five_hour"}
        facts |= {"reset": resets_at, "5h-reset": resets_at, "5h-utilization": 1.0}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in facts.items()}
        self.answer(Failure(429, {"type": "error", "error": {"type": "rate_limit_error", "message": "No"}}, headers))

    def respond(self, path, body):
        if path.endswith("/messages/count_tokens"):
            return {"input_tokens": 1}
        if not path.endswith("/messages"):
            return None
        news = []
        for message in body["messages"]:
            news = [] if message["role"] == "assistant" else [*news, message]
        text = text_in(news)
        is_turn = body.get("tools") and not any(prompt in text for prompt in SIDE_PROMPTS)
        message = message_of([self.hold(text, body) if is_turn else {"type": "text", "text": "ok"}], body["model"])
        return events_of(message) if body.get("stream") else message


DRIVER = Claude


def _command(*arguments):
    # The default mode, auto, needs a safety check that a scripted model cannot serve.
    mode = [] if "--permission-mode" in arguments else ["--permission-mode", "acceptEdits"]
    return ["claude", *arguments, *mode]


def message_of(blocks, model):
    return {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": blocks,
        "stop_reason": "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def events_of(message):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": message["usage"]}
    yield {"type": "message_stop"}
