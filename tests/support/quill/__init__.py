"""Quill, a made-up client that shares nothing with the real ones. The server knows it from this folder alone.

Its event is an argument of the hook's command, its verdicts are plain lines, and it slips a call's id into the
arguments of our tools. `chat.py` plays it.
"""

from bridge.clients.contract import Client, Event, Kind, Origin, ToolUse, table_in, text_in
from bridge.clients.shell import Shell

REF = "quill_ref"
BELL = "QUILL_BELL"
EVENTS = {
    "opened": Kind.CHAT_STARTED,
    "asked": Kind.PROMPT,
    "will": Kind.BEFORE_TOOL,
    "did": Kind.AFTER_TOOL,
    "resting": Kind.STOP,
    "closed": Kind.CHAT_ENDED,
}


class Quill(Client):
    name, title = "quill", "Quill"
    events = EVENTS
    essential_keys = ("page",)
    result_bytes = 8_000
    shell = Shell(session_variable="QUILL_PAGE")
    hook_variables = local_variables = (BELL,)
    chat_variables = (shell.session_variable, BELL)

    def parse(self, payload, argument):
        deed = table_in(payload, "deed")
        verb, target = text_in(deed, "verb"), text_in(deed, "on")
        tool = ToolUse(verb, text_in(deed, "ref"), table_in(deed, "with"))
        if verb == "scribble":
            tool.edited = [target]
        elif verb == "run":
            tool.command = target
        elif verb == "proxy":
            tool.ours, tool.result = target, text_in(deed, "outcome")
        kind, page = EVENTS.get(argument, Kind.OTHER), text_in(payload, "page")
        return Event(kind, argument, page, cwd=text_in(payload, "desk"), prompt=text_in(payload, "words"), tool=tool)

    def render(self, event, verdict):
        if verdict.denial:
            return f"NO\n{verdict.denial}"
        return "\n".join(["AGAIN" if event.kind is Kind.STOP else "NOTE", *verdict.context])

    def origin_of(self, call):
        return Origin(tool_use_id=call.arguments[REF]) if REF in call.arguments else None

    def clean(self, arguments):
        return {name: value for name, value in arguments.items() if name != REF}


CLIENT = Quill()
