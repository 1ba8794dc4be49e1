"""Random lives of three chats in one room, checked at every step against a small model."""

import re
from dataclasses import dataclass, field
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from rooms.mail import kept
from tests.support.cast import in_background
from tests.support.faults.mutants import EFFORT
from tests.support.faults.rig import Probed, log_of
from tests.support.servers import new_repository
from tests.support.waiting import wait_until

CAP = 4
CLIENTS = {"ann": "claude", "bob": "codex", "cy": "claude"}
NAMES = st.sampled_from(list(CLIENTS))
PATHS = st.sampled_from(["src", "src/a.py", "src/b.py", "README.md"])
# The clock moves in tens of minutes and these fall between, so that real time never decides a step.
LIFETIMES = st.sampled_from([5, 25])
SILENCE = 30
rooms = count()


@dataclass
class Letter:
    text: str
    expires: float
    closes: bool


@dataclass
class Model:
    now: int = 0
    turns: int = 0
    last_turn: int = 0
    is_open: bool = False
    # Of the last exchange, until a DONE closes it.
    opener: str = ""
    parties: set = field(default_factory=set)
    parts_ended: set = field(default_factory=set)
    # When each last made a call.
    heard: dict = field(default_factory=dict)
    # What the cap refused: (sender, recipient, letter)
    kept: list = field(default_factory=list)
    inboxes: dict = field(default_factory=lambda: {name: [] for name in CLIENTS})
    # (holder, path) -> when it ends
    leases: dict = field(default_factory=dict)

    def free(self, name):
        self.leases = {(holder, path): end for (holder, path), end in self.leases.items() if holder != name}

    def pass_time(self, minutes):
        self.now += minutes
        self.leases = {lease: end for lease, end in self.leases.items() if end > self.now}
        if self.now - self.last_turn >= SILENCE and self.turns < CAP:
            self.turns, self.is_open = 0, False

    def goes_on(self, sender, recipient):
        if self.is_open or sender == self.opener or sender not in self.parties:
            return self.is_open
        is_still_at_it = self.now - self.heard.get(self.opener, 0) < SILENCE and sender not in self.parts_ended
        return recipient == self.opener or (is_still_at_it and recipient in self.parties)

    def take_turn(self, sender, recipient):
        if not self.goes_on(sender, recipient):
            self.opener, self.parties, self.parts_ended = sender, set(), set()
        for writer, reader, letter in self.kept:
            if letter.expires > self.now:
                self.inboxes[reader].append(letter)
                self.parties |= {writer, reader}
        self.kept, self.is_open, self.turns, self.last_turn = [], True, self.turns + 1, self.now
        self.parties |= {sender, recipient}
        self.parts_ended -= {sender, recipient}

    def say_done(self, sender, recipient):
        """Whether it closes an open exchange."""
        self.free(sender)
        is_team = len(self.parties | {sender, recipient}) > 2
        if is_team and sender != self.opener and self.goes_on(sender, recipient):
            if sender not in self.parts_ended or not self.is_open:
                self.last_turn = self.now
            if sender not in self.parts_ended:
                self.parties |= {sender, recipient}
            self.is_open, self.parts_ended = True, self.parts_ended | {sender}
            return False
        closes, self.is_open, self.turns, self.opener, self.parties = self.is_open, False, 0, "", set()
        return closes

    def deliver(self, name):
        due, self.inboxes[name] = [letter for letter in self.inboxes[name] if letter.expires > self.now], []
        if any(letter.closes for letter in due):
            self.free(name)
        return [letter.text for letter in due]

    def blocks(self, name, path):
        return any(holder != name and overlap(held, path) for holder, held in self.leases)


def overlap(one, other):
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def letters_in(result):
    """Without the server's own notices, such as that a claim expired."""
    return [text for text in result.texts if "letter" in text]


class Room(RuleBasedStateMachine):
    def __init__(self, server, home):
        super().__init__()
        self.server, self.model, self.numbers = server, Model(), count()
        self.repository = new_repository(home / f"room{next(rooms)}")
        self.chats = {name: server.chat(client, self.repository, name).join() for name, client in CLIENTS.items()}

    def calling(self, name):
        self.model.heard[name] = self.model.now
        return self.chats[name]

    def write(self, sender, recipient, done, minutes):
        model, text = self.model, f"{'DONE ' if done else ''}letter {next(self.numbers)}"
        arguments = {"text": text, "to": recipient, "key": text, "expires_s": minutes and minutes * 60}
        letter = Letter(text, model.now + (minutes or 1e9), closes=False)
        if model.turns == CAP and not done:
            assert "turn cap reached" in self.calling(sender).refused("send", wait=False, **arguments)
            if sum(writer == sender for writer, _, _ in model.kept) < kept.MOST:
                model.kept.append((sender, recipient, letter))
            return
        assert self.calling(sender).send(**arguments).id == self.chats[sender].send(**arguments).id
        if done:
            letter.closes = model.say_done(sender, recipient)
        else:
            model.take_turn(sender, recipient)
        model.inboxes[recipient].append(letter)

    @rule(pair=st.permutations(list(CLIENTS)), minutes=st.none() | LIFETIMES, times=st.integers(1, 3))
    def send(self, pair, minutes, times):
        for _ in range(times):
            self.write(*pair[:2], False, minutes)

    @rule(pair=st.permutations(list(CLIENTS)))
    def done(self, pair):
        self.write(*pair[:2], True, None)

    @rule(name=NAMES)
    def read(self, name):
        assert letters_in(self.calling(name).read()) == self.model.deliver(name)

    def park(self, name):
        """Only for the other chats' mail, since a notice from the server would end the wait too."""
        self.read(name)
        chat = self.chats[name]
        request_id, parked = chat.last_request_id + 1, in_background(chat.call, "wait", timeout=600, kind="msg")
        wait_until(self.server.agent(name, self.repository).is_listening, f"{name} to listen")
        return request_id, parked

    @precondition(lambda self: self.model.turns < CAP)
    @rule(pair=st.permutations(list(CLIENTS)), cancelled=st.booleans())
    def wait(self, pair, cancelled):
        sender, name, _ = pair
        request_id, parked = self.park(name)
        if cancelled:
            self.chats[name].cancel(request_id)
            assert parked.result(60) == "Request cancelled"
        self.write(sender, name, False, None)
        if not cancelled:
            assert letters_in(parked.result(60)) == self.model.deliver(name)

    @rule(name=NAMES, paths=st.lists(PATHS, min_size=1, max_size=2), minutes=LIFETIMES)
    def claim(self, name, paths, minutes):
        if any(self.model.blocks(name, path) for path in paths):
            assert "is claimed by" in self.calling(name).refused("claim", paths=paths, minutes=minutes)
        else:
            self.calling(name).claim(*paths, minutes=minutes)
            self.model.leases |= {(name, path): self.model.now + minutes for path in paths}

    @rule(name=NAMES)
    def release(self, name):
        self.calling(name).call("release")
        self.model.free(name)

    @rule(minutes=st.sampled_from([10, 20, 40]))
    def let_time_pass(self, minutes):
        self.server.jump(minutes=minutes)
        self.model.pass_time(minutes)

    @rule(name=NAMES)
    def exit_and_be_replaced(self, name):
        self.chats[name].end()
        self.chats[name] = self.server.chat(CLIENTS[name], self.repository, name).join()
        self.model.free(name)
        self.model.inboxes[name], self.model.heard[name] = [], self.model.now
        self.model.kept = [each for each in self.model.kept if each[1] != name]

    @invariant()
    def the_turns_and_claims_are_the_models_and_no_two_holders_overlap(self):
        turns, _, claims, *_ = self.chats["ann"].post("history", {"room": str(self.repository)}).splitlines()
        assert turns.endswith(f"Turns: {self.model.turns}/{CAP}.")
        held = {(name, path) for path, name in re.findall(r"(\S+) \((\w+), ", claims)}
        assert held == set(self.model.leases)
        assert not any(self.model.blocks(name, path) for name, path in held)

    def teardown(self):
        for name in CLIENTS:
            self.read(name)
            self.chats[name].end()


def test_no_message_is_lost_no_path_has_two_holders_and_no_cap_is_overrun(home):
    seeded = settings(
        max_examples=6 * EFFORT,
        stateful_step_count=30,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    with Probed(home / ".meat-proxy", max_turns=CAP, max_per_hour=0) as server:
        run_state_machine_as_test(lambda: Room(server, home), settings=seeded)
    assert "Traceback" not in log_of(server)
