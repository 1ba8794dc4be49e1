"""Plays one chat of Gemini CLI, with the hooks and calls that the real one makes."""

import json
import uuid

from tests.support.cast import Chat, Result


class GeminiChat(Chat):
    def __init__(self, server, name, repository):
        super().__init__(server, "gemini", name, repository, repository)
        self.transcript = ""

    def payload(self, event, **fields):
        common = {"session_id": self.session_id, "transcript_path": str(self.transcript), "cwd": self.cwd}
        return {**common, "hook_event_name": event, **fields}

    def hook(self, event, **fields):
        verdict = json.loads(self.hook_output(event, **fields) or "{}")
        context = verdict.get("hookSpecificOutput", {}).get("additionalContext", "")
        shown = Result(verdict.get("reason") or ("" if event == "BeforeTool" else context))
        shown.refused = verdict.get("decision") == "deny"
        return shown

    def using(self, tool, arguments):
        context = {"server_name": "meat-proxy", "tool_name": tool}
        return {"tool_name": f"mcp_meat-proxy_{tool}", "tool_input": arguments, "mcp_context": context}

    def call_out(self, tool, arguments):
        return self.post(tool, arguments, {"progressToken": str(uuid.uuid4())})

    def attempt(self, tool, **arguments):
        use = self.using(tool, arguments := arguments | {"wait_for_previous": True})
        if (before := self.hook("BeforeTool", **use)).refused:
            return before
        result = self.call_out(tool, arguments)
        if self.confirms:
            response = {"error": {"message": result}} if result.refused else {"returnDisplay": result}
            self.told += filter(None, [self.hook("AfterTool", **use, tool_response=response)])
        return result

    def try_edit(self, path, tool="replace", **fields):
        arguments = {"file_path": str(path), "old_string": "old", "new_string": "new"}
        return self.hook("BeforeTool", tool_name=tool, tool_input=arguments, **fields)

    def try_command(self, command, **arguments):
        return self.hook("BeforeTool", tool_name="run_shell_command", tool_input={"command": command, **arguments})

    def prompt(self, text):
        return self.hook("BeforeAgent", prompt=text)

    def stop(self, answer="Done."):
        return self.hook("AfterAgent", prompt_response=answer, stop_hook_active=False)

    def end(self, reason="exit"):
        self.hook("SessionEnd", reason=reason)
