"""Plays one chat of OpenCode, with the reports and calls that our plugin makes."""

import json
import uuid

from tests.support.cast import Chat, Result


class OpenCodeChat(Chat):
    def __init__(self, server, name, repository):
        super().__init__(server, "opencode", name, repository, repository)

    def payload(self, event, **fields):
        return {"event": event, "sessionID": self.session_id, **fields, "directory": self.cwd}

    def hook(self, event, **fields):
        verdict = json.loads(self.hook_output(event, **fields) or "{}")
        shown = Result(verdict.get("denial") or verdict.get("context", ""))
        shown.refused = "denial" in verdict
        return shown

    def attempt(self, tool, **arguments):
        call_id = uuid.uuid4().hex
        use = {"tool": f"meat-proxy_{tool}", "callID": call_id, "args": arguments}
        if (before := self.hook("tool.execute.before", **use)).refused:
            return before
        result = self.post(tool, arguments | {"meat_proxy_caller": {"sessionID": self.session_id, "callID": call_id}})
        if self.confirms and not result.refused:
            self.told += filter(None, [self.hook("tool.execute.after", **use, content=[{"text": result}])])
        return result

    def try_tool(self, tool, arguments, **fields):
        return self.hook("tool.execute.before", tool=tool, callID=uuid.uuid4().hex, args=arguments, **fields)

    def try_edit(self, path, **fields):
        return self.try_tool("edit", {"filePath": str(path), "oldString": "old", "newString": "new"}, **fields)

    def try_command(self, command, **arguments):
        return self.try_tool("bash", {"command": command, **arguments})

    def prompt(self, text):
        return self.hook("chat.message", prompt=text)

    def stop(self):
        return self.hook("session.idle")

    def end(self):
        self.hook("session.closed")
