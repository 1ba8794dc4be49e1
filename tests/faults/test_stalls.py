"""Clients that stop reading, or leave at the worst moment."""

import json
import re
import threading

from meatproxy_site.mcp import calls
from rooms.home import limits
from rooms.mail import inboxes
from tests.support.faults.rig import board_socket, signed_in, unanswered
from tests.support.waiting import wait_until

SENDS = 150


def test_a_stalled_board_delays_nobody_and_misses_nothing(probed):
    lead, worker = probed.agent("lead").join(), probed.agent("worker").join()
    cookie = signed_in(probed)
    with board_socket(probed, cookie) as stalled, board_socket(probed, cookie) as lively:
        stalled.send(json.dumps({"next": True, "after": 0}))
        sent = []
        for number in range(SENDS):
            sent.append(lead.send(f"word{number}end {'padding ' * 200}").id)
            assert worker.read().id == sent[-1]
        assert shown(lively, sent, asked=False) == list(range(SENDS))
        assert shown(stalled, sent, asked=True) == list(range(SENDS))


def shown(board, sent, *, asked):
    """The numbers of the messages that a tab is sent, in order, if it now keeps up."""
    numbers = []
    while SENDS - 1 not in numbers:
        if not asked:
            board.send(json.dumps({"next": True, "after": sent[numbers[-1]] if numbers else 0}))
        frame, asked = board.recv(60), False
        if "beforeend:#messages" in frame:
            new = list(dict.fromkeys(map(int, re.findall(r"word(\d+)end", frame))))
            assert len(new) <= limits.PAGE
            numbers += new
    return numbers


def test_mail_goes_back_when_its_reader_cancels_and_then_hangs_up(site, monkeypatch):
    lead, worker = site.agent("lead").join(), site.agent("worker").join()
    taken, left, deliver = threading.Event(), threading.Event(), inboxes.deliver

    def slowly(*args, **kwargs):
        taken.set()
        assert left.wait(60)
        return deliver(*args, **kwargs)

    with unanswered(worker, "wait"):
        request_id = worker.last_request_id
        wait_until(worker.is_listening, "the wait to park")
        monkeypatch.setattr(inboxes, "deliver", slowly)
        lead.send("m1")
        assert taken.wait(60)
        worker.cancel(request_id)
    wait_until(lambda: not calls._running, "the server to see the hang-up")
    left.set()
    assert worker.call("wait", timeout=5).texts == ["m1"]
