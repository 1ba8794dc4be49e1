"""kill -9 at random moments, while four agents send and one reads."""

import random
import re
import threading
import time
from itertools import count

import httpx

from tests.support.cast import in_background
from tests.support.faults.rig import UNLIMITED, query
from tests.support.servers import Server
from tests.support.waiting import wait_until

KILLS = 20
SENDERS = 4


def until_answered(call, *args, **kwargs):
    def attempt():
        try:
            return call(*args, **kwargs)
        except httpx.TransportError:
            return None

    return wait_until(attempt, "the server to come back")


class Load:
    def __init__(self, server):
        self.reader = server.agent("reader").join()
        self.answered, self.read = [], []
        self.over = threading.Event()
        self.sending = [in_background(self.send, server.agent(f"sender{n}")) for n in range(SENDERS)]
        self.reading = in_background(self.follow)

    def send(self, agent):
        for number in count():
            if self.over.is_set():
                return
            text = f"{agent.name} {number}"
            self.answered.append((until_answered(agent.send, text, to="reader", key=str(number)).id, text))

    def follow(self):
        """A kill can also cut off an answer to the reader, which `after` makes good."""
        while not self.read or self.read[-1][1] != "last":
            mail = until_answered(self.reader.call, "wait", after=self.read[-1][0] if self.read else 0)
            self.read += [(int(id), text) for id, text in re.findall(r"^#(\d+) .*?: (.*)$", mail, re.MULTILINE)]

    def wait_for_progress(self):
        goal = len(self.answered) + 2 * SENDERS
        wait_until(lambda: len(self.answered) >= goal or any(each.done() for each in self.sending), "more sends")


def test_every_answered_send_is_there_once_and_in_order_after_twenty_kills(home):
    moments = random.Random(9)
    with Server(home / ".meat-proxy", **UNLIMITED) as server:
        load = Load(server)
        for _ in range(KILLS):
            load.wait_for_progress()
            time.sleep(moments.uniform(0, 0.1))
            server.kill()
            server.start()
        load.over.set()
        for sender in load.sending:
            sender.result()
        last = server.agent("sender0").send("last", to="reader")
        load.reading.result(60)
        repeated = server.agent("sender0").send("sender0 0", to="reader", key="0")

        stored = query(server, "SELECT id, text FROM rooms_message ORDER BY id")
        assert query(server, "PRAGMA integrity_check") == [("ok",)]
        assert query(server, "SELECT sum(turns) FROM rooms_exchange") == [(len(stored),)]

    assert len(stored) > KILLS * SENDERS
    assert stored == [*sorted(load.answered), (last.id, "last")] == load.read
    assert (repeated.id, "sender0 0") in stored
    for sender in range(SENDERS):
        numbers = [int(text.split()[1]) for _, text in stored if text.startswith(f"sender{sender} ")]
        assert numbers == list(range(len(numbers)))
