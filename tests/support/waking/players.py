"""A real client in a terminal, with the test playing its model."""

import json
from itertools import count

from tests.support.clients.product import SERVER
from tests.support.waiting import wait_until

_turns = count(1)


def notice(name, messages=1):
    return f'Meat Proxy: {messages} new message{"s" * (messages > 1)} for you. Read with wait(me="{name}", room='


class Player:
    def __init__(self, server, client, *options, name=None):
        """Open a terminal. Its first model request is left for the test to answer."""
        self.server, self.client, self.name = server, client, name or client.name
        self.room = str(client.rig.project)
        self.terminal = client.tui("start", *options)
        self.shown()

    def shown(self):
        """Wait for the next model request, and return what is new in it."""
        return self.client.shown().text

    def start(self, tool, **arguments):
        self.client.mcp(SERVER, tool, me=self.name, room=self.room, **arguments)

    def call(self, tool, **arguments):
        self.start(tool, **arguments)
        return self.shown()

    def join(self):
        assert "Room " in self.call("history")
        return self

    def read(self):
        return self.call("wait", timeout=0)

    def prompt(self, text):
        self.terminal.type(text)
        return self.shown()

    def rest(self, until="idle"):
        """End the turn."""
        words = f"Turn {next(_turns)} is over."
        self.client.say(words)
        self.terminal.wait_for(words)
        if until:
            self.wait_until_it_is(until)
        return self

    def wait_until_it_is(self, presence):
        wait_until(lambda: self.presence() == presence, f"{self.name} to be {presence}")

    def presence(self):
        seen = self.server.api("tool", "token", name="history", arguments={"room": self.room, "limit": 1}).json()[
            "data"
        ]
        return next((agent["state"] for agent in seen["agents"] if agent["name"] == self.name), "gone")

    def wake_route(self):
        chats = self.server.api("discover", "token").json()["chats"]
        return next((chat["wake_route"] for chat in chats if f"{self.name}@project" in chat["joined_as"]), None)

    def is_woken_for(self, *texts):
        """The next model request is a wake-up with none of the messages' words, and `wait` then gives them."""
        shown = self.shown()
        assert shown.count(notice(self.name, len(texts))) == 1, shown
        assert not any(text in shown for text in texts)
        mail = self.read()
        assert all(text in mail for text in texts), mail
        return mail


def remove_waiter_hooks(rig):
    """As a person might, or as if Claude had no `asyncRewake`."""
    settings = json.loads(rig.claude.settings.read_text())
    for groups in settings["hooks"].values():
        for group in groups:
            group["hooks"] = [handler for handler in group["hooks"] if not handler.get("asyncRewake")]
    rig.claude.settings.write_text(json.dumps(settings))
