"""Plays one chat of Quill, through the public doors."""

import json
import uuid

from bridge import hook as installed_hook
from tests.support.cast import Agent, Result
from tests.support.quill import REF


class QuillChat(Agent):
    client = "quill"

    def __init__(self, server, name, repository):
        super().__init__(server, name, repository)
        self.session_id = str(uuid.uuid4())

    def payload(self, **fields):
        return json.dumps({"page": self.session_id, "desk": self.room, **fields}).encode()

    def hook(self, event, **fields):
        printed = installed_hook.ask(str(self.server.home), f"quill/{event}", self.payload(**fields)).decode()
        word, _, text = printed.partition("\n")
        assert word in (("", "AGAIN") if event == "resting" else ("", "NO", "NOTE"))
        shown = Result(text)
        shown.refused = word == "NO"
        return shown

    def attempt(self, tool, **arguments):
        deed = {"verb": "proxy", "on": tool, "ref": uuid.uuid4().hex, "with": arguments}
        if (before := self.hook("will", deed=deed)).refused:
            return before
        result = self.post(tool, arguments | {REF: deed["ref"]})
        self.hook("did", deed=deed | {"outcome": result})
        return result

    def prompt(self, text):
        return self.hook("asked", words=text)

    def try_edit(self, path, **fields):
        return self.hook("will", deed={"verb": "scribble", "on": path}, **fields)

    def try_command(self, command):
        return self.hook("will", deed={"verb": "run", "on": command})

    def stop(self):
        return self.hook("resting")

    def end(self):
        self.hook("closed")
