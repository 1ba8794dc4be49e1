"""Chats start, end, are resumed, change id, are copied and die, in any order. None ever reads another's mail."""

import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from random import Random

import pytest

from tests.rooms.test_same_chat import in_the_background
from tests.support.cast import Chat

NAMES = ("ann", "bob", "claude", "codex")
STEPS = 70


@dataclass(eq=False)
class Conversation:
    """What a person would call one chat, whatever its id."""

    chat: Chat
    process: subprocess.Popen | None = None
    is_open: bool = True
    name: str | None = None
    read: list[str] = field(default_factory=list)


class World:
    def __init__(self, site, room, seed, stack):
        self.site, self.room, self.random, self.stack = site, room, Random(seed), stack
        self.postman = site.agent("postman", room).join()
        self.all, self.numbers = [], count()
        # By its text, the name that each message went to and the conversation that had the name, if one did.
        self.sent = {}

    def holder(self, name):
        return next((each for each in self.all if each.is_open and each.name == name), None)

    def run_in_a_new_process(self, one):
        if one.chat.client == "claude":
            one.process = self.stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
            one.chat.environment = {"CLAUDE_PID": one.process.pid}

    def start(self, client=None, source="startup"):
        one = Conversation(self.site.chat(client or self.random.choice(["claude", "codex"]), self.room))
        self.run_in_a_new_process(one)
        self.all.append(one)
        one.chat.hook("SessionStart", source=source)
        self.read(one)

    def copy(self, one):
        self.start(one.chat.client, "fork")

    def end(self, one):
        one.chat.end(self.random.choice(["other", "clear"]))
        self.close(one)

    def die(self, one):
        if one.process:
            self.close(one)

    def close(self, one):
        one.is_open = False
        if one.process:
            one.process.kill()
            one.process.wait()

    def resume(self, one):
        self.run_in_a_new_process(one)
        one.is_open = True
        told = one.chat.hook("SessionStart", source="resume")
        assert not one.name or f"you are {one.name} in" in told, told

    def compact(self, one):
        assert not one.name or f"you are {one.name} in" in one.chat.hook("SessionStart", source="compact")

    def move(self, one):
        if one.chat.client == "claude":
            old, one.chat = one.chat, self.site.chat("claude", self.room)
            in_the_background(one.chat.session_id, movedFromSessionId=old.session_id)
            if self.random.random() < 0.5:
                old.end("prompt_input_exit")
            self.run_in_a_new_process(one)
            one.chat.hook("SessionStart", source="fork")

    def rest(self, one):
        if all(each.process or not each.is_open for each in self.all):
            self.site.advance(minutes=40)

    def read(self, one):
        """Under its own name or any other, since its model may have forgotten."""
        me = self.random.choice([None, None, *NAMES])
        replay = {"after": 0} if self.random.random() < 0.3 else {}
        answer = one.chat.attempt("wait", me=me, timeout=0, **replay)
        is_anothers = me and (me != one.name if one.name else self.holder(me))
        assert answer.refused == bool(is_anothers), answer
        if answer.refused:
            return
        if not one.name:
            name = me or answer.rpartition("You go by ")[2].partition("@")[0]
            assert not self.holder(name)
            for other in self.all:
                other.name = None if other.name == name else other.name
            one.name = name
        for text in filter(self.sent.__contains__, answer.texts):
            name, addressee = self.sent[text]
            assert (name, addressee or one) == (one.name, one), f"{one.name} read {text}"
            assert replay or text not in one.read
            self.sent[text] = name, one
            one.read.append(text)

    def write(self, one):
        if one.name:
            text = f"letter {next(self.numbers)}"
            self.postman.send(text, to=one.name)
            self.sent[text] = one.name, self.holder(one.name)

    def step(self):
        one = self.random.choice(self.all)
        if one.is_open:
            acts = [self.end, self.die, self.move, self.copy, self.compact, self.rest, *[self.read, self.write] * 3]
        else:
            acts = [self.resume, self.write, lambda _: self.start()]
        self.random.choice(acts)(one)


@pytest.mark.parametrize("seed", range(4))
def test_no_chat_ever_reads_anothers_mail(site, ember, seed):
    site.configure(max_turns=0)
    with ExitStack() as stack:
        world = World(site, ember, seed, stack)
        world.start()
        world.start()
        for _ in range(STEPS):
            world.step()

        for one in filter(lambda each: each.is_open and each.name, world.all):
            one.read += one.chat.read(me=None).texts
            assert {text for text, to in world.sent.items() if to == (one.name, one)} <= set(one.read)
    assert any(one.read for one in world.all)
