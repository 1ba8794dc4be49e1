"""The real Copilot CLI in its offline mode, against a scripted Chat Completions API."""

import json
import uuid
from pathlib import Path

from tests.support.clients.scripted import Failure, ScriptedClient, text_in
from tests.support.clients.terminal import Terminal

# Its first start unpacks 230 MB.
START_S = 90


class Copilot(ScriptedClient):
    name = "copilot"
    run_for_real = ("troubles", "launching")

    def __init__(self, rig):
        super().__init__(rig)
        self.folder = rig.home / ".copilot"
        self.folder.mkdir()
        self.trust(rig.project)
        (self.folder / "settings.json").write_text('// Mine\n{"banner": "never"}\n')
        self._allowed = ["--allow-tool=write"]
        # It calls no model without a root certificate, even over plain HTTP, and the sandbox has none.
        (roots := self.folder / "roots.pem").write_text(rig.run("node", "-p", "tls.rootCertificates[0]"))
        rig.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model_url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_AUTO_UPDATE": "false",
            "SSL_CERT_FILE": str(roots),
        }

    def trust(self, folder: Path):
        (self.folder / "config.json").write_text(json.dumps({"trustedFolders": [str(folder)]}))

    def headless(self, prompt, *options):
        return self.rig.spawn("copilot", "copilot", *self._allowed, *options, "-p", prompt)

    def tui(self, prompt, *options):
        return Terminal(self.rig, "copilot", *self._allowed, *options, "-i", prompt)

    def allow_shell(self, program="sed"):
        self._allowed.append(f"--allow-tool=shell({program}:*)")

    def shown(self, timeout=START_S):
        return super().shown(timeout)

    def say(self, text):
        self.answer({"content": text})

    def call(self, tool, /, **arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call_{uuid.uuid4().hex[:12]}", "type": "function", "function": function}
        self.answer({"content": None, "tool_calls": [call]})

    def mcp(self, server, tool, /, **arguments):
        self.call(f"{server}-{tool}", **arguments)

    def shell(self, command):
        self.call("bash", command=command, description="Run it")

    def edit(self, path, old, new):
        self.call("edit", path=str(path), old_str=old, new_str=new)

    def fail(self, status, message):
        self.answer(Failure(status, {"error": {"message": message}}))

    def respond(self, path, body):
        if "messages" not in body:
            return None
        news = []
        for message in body["messages"][1:]:
            news = [] if message["role"] == "assistant" else [*news, message]
        # Its own request for a title offers no tools.
        message = {
            "role": "assistant",
            **(self.hold(text_in(news), body) if body.get("tools") else {"content": "Chat"}),
        }
        head = {"id": f"chatcmpl-{uuid.uuid4().hex[:12]}", "created": 1, "model": body["model"]}
        end = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        if not body.get("stream"):
            return head | {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
        head["object"] = "chat.completion.chunk"
        return [
            head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            head | {"choices": [end | {"delta": {}}], "usage": usage},
            "[DONE]",
        ]


DRIVER = Copilot
