"""Plays one chat of Copilot CLI, with the hooks and calls that the real one makes."""

import json
import uuid
from copy import copy

from tests.support.cast import Chat, Result


class CopilotChat(Chat):
    def __init__(self, server, name, repository):
        super().__init__(server, "copilot", name, repository, repository)
        self.parent = {}

    def subagent(self, name):
        helper = copy(self)
        helper.name, helper.session_id, helper.parent = name, str(uuid.uuid4()), {"parentAgentId": self.session_id}
        return helper

    def payload(self, event, **fields):
        return {"sessionId": self.session_id, "cwd": self.cwd, **fields, **self.parent}

    def verdict(self, event, **fields):
        return json.loads(self.hook_output(event, handler=event, **fields) or "{}")

    def hook(self, event, **fields):
        verdict = self.verdict(event, **fields)
        shown = Result(verdict.get("permissionDecisionReason") or verdict.get("additionalContext") or "")
        shown.refused = verdict.get("permissionDecision") == "deny"
        return shown

    def attempt(self, tool, **arguments):
        use = {"toolName": f"meat-proxy-{tool}", "toolArgs": arguments}
        if (before := self.hook("preToolUse", **use)).refused:
            return before
        marked = self.verdict("preMcpToolCall", serverName="meat-proxy", toolName=tool, arguments=arguments)
        result = self.post(tool, arguments, {"progressToken": 1, **marked["metaToUse"]})
        if result.refused:
            self.hook("postToolUseFailure", **use, error=result)
        elif self.confirms:
            self.told += filter(
                None, [before, self.hook("postToolUse", **use, toolResult={"textResultForLlm": result})]
            )
        return result

    def try_edit(self, path, **fields):
        return self.hook("preToolUse", toolName="edit", toolArgs={"path": str(path), "old_str": "old"}, **fields)

    def try_command(self, command):
        return self.hook("preToolUse", toolName="bash", toolArgs={"command": command})

    def prompt(self, text):
        return self.hook("userPromptSubmitted", prompt=text)

    def stop(self):
        return Result(self.verdict("agentStop", stopReason="end_turn").get("reason", ""))

    def end(self, reason="user_exit"):
        self.hook("sessionEnd", reason=reason)
