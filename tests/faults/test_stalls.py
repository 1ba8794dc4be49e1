"""A board that stops reading."""

import json
import re

from rooms.home import limits
from tests.support.faults.rig import board_socket, signed_in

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
