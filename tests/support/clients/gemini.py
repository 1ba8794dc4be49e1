"""The real Gemini CLI, against a scripted Gemini API."""

import json

from tests.support.clients.scripted import Failure, ScriptedClient
from tests.support.clients.terminal import Terminal

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    # With no model named, every prompt first costs a request that picks one.
    "model": {"name": "gemini-2.5-pro"},
}
COMMAND = ("gemini", "--approval-mode", "auto_edit")


class Gemini(ScriptedClient):
    name = "gemini"
    run_for_real = ("troubles", "launching")
    # What the model says that each request holds.
    context_tokens = 1000

    def __init__(self, rig):
        super().__init__(rig)
        self.folder = rig.home / ".gemini"
        self.folder.mkdir()
        self.settings = self.folder / "settings.json"
        self.settings.write_text(f"// Mine\n{json.dumps(SETTINGS, indent=2)}\n")
        (self.folder / "trustedFolders.json").write_text(json.dumps({str(rig.project): "TRUST_FOLDER"}))
        rig.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model_url}

    def headless(self, prompt, *options):
        return self.rig.spawn("gemini", *COMMAND, *options, "-p", prompt)

    def tui(self, prompt, *options):
        return Terminal(self.rig, *COMMAND, *options, "-i", prompt)

    def allow_shell(self, program="sed"):
        (policies := self.folder / "policies").mkdir(exist_ok=True)
        rule = f'toolName = "run_shell_command"\ncommandPrefix = "{program}"\ndecision = "allow"\npriority = 100\n'
        (policies / "mine.toml").write_text(f"[[rule]]\n{rule}")

    def say(self, text):
        self.answer({"text": text})

    def call(self, tool, /, **arguments):
        self.answer({"functionCall": {"name": tool, "args": arguments}})

    def mcp(self, server, tool, /, **arguments):
        self.call(f"mcp_{server}_{tool}", **arguments, wait_for_previous=True)

    def shell(self, command):
        self.call("run_shell_command", command=command)

    def edit(self, path, old, new):
        self.call("replace", file_path=str(path), old_string=old, new_string=new, instruction="Change it.")

    def hit_limit(self):
        """The day's quota, which it does not retry."""
        violation = {"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}
        details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
        error = {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Quota exceeded.", "details": details}
        self.answer(Failure(429, {"error": error}))

    def respond(self, path, body):
        if path.endswith(":countTokens"):
            return {"totalTokens": 1}
        is_streamed = path.endswith(":streamGenerateContent")
        is_turn = is_streamed and any(group.get("functionDeclarations") for group in body.get("tools", ()))
        part = self.hold(_news(body), body) if is_turn else {"text": "{}"}
        answer = {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": self.context_tokens, "candidatesTokenCount": 1},
        }
        return [answer] if is_streamed else answer


DRIVER = Gemini


def _news(body):
    found = []
    for content in body["contents"]:
        parts = (part.get("text") or part.get("functionResponse", {}).get("response") for part in content["parts"])
        found = [] if content["role"] == "model" else [*found, *_strings(list(parts))]
    return "\n".join(found)


def _strings(value):
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _strings(part)]
    return [value] if isinstance(value, str) else []
