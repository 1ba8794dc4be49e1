from contextlib import suppress

from tests.support.faults.rig import log_of, row_counts
from tests.support.faults.soak import Soak
from tests.support.waiting import wait_until

ROUNDS = 12
# The transcript, which is kept until a person compacts it.
HISTORY = {"rooms_message", "rooms_delivery", "rooms_exchange"}
# A pool may start another thread, and a client may keep another connection open. A leak adds one in every round.
SLACK = 5


def test_abandoned_calls_and_reconnects_leave_nothing_behind(probed, ember):
    def grown():
        now = probed.counts() | row_counts(probed)
        return {name: (before[name], now[name]) for name in now.keys() - HISTORY if now[name] > before[name] + SLACK}

    soak = Soak(probed, ember)
    soak.round()
    before = probed.counts() | row_counts(probed)
    for _ in range(ROUNDS):
        soak.round()
    with suppress(TimeoutError):
        wait_until(lambda: not grown(), "the server to settle", 30)
    assert grown() == {}
    assert "Traceback" not in log_of(probed)
