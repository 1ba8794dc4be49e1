"""From `send` to the model request of an idle chat, with the real terminals: `python -m tests.bench.wake`."""

import os
import statistics
import sys
import time

import psutil

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from tests.bench import sandboxed
from tests.bench.table import HEAD, Row
from tests.support.cast import in_background
from tests.support.clients import product
from tests.support.clients.plugin import INSIDE
from tests.support.clients.rig import Rig
from tests.support.waking.players import Player

ROUNDS = 20
# Long enough for the last turn's hooks to end, so that the chat is truly idle.
SETTLE_S = 0.7
IDLE_S = 60


def latency(server, player):
    peer, spent = server.agent("peer", player.room), []
    for number in range(ROUNDS):
        time.sleep(SETTLE_S)
        began = time.time()
        peer.send(f"round {number}", to=player.name)
        spent.append(1000 * (player.client.shown().at - began))
        player.read()
        player.rest()
    yield Row.under(f"Send to an idle {player.name}'s model, median", statistics.median(spent), 500, "ms")
    yield Row.under(f"Send to an idle {player.name}'s model, slowest of {ROUNDS}", max(spent), 500, "ms")


def idle(server, room):
    """Beside the two real chats, eight stand-ins keep a waiter parked."""
    for number in range(8):
        chat = server.chat("claude", room, f"chat{number}")
        chat.environment = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_PID": str(os.getpid())}
        chat.join().stop()
        in_background(chat.hook_output, "Stop", "rewake")
    time.sleep(3)
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_S)
    used = sum(process.cpu_times()[:2]) - before
    yield Row.under("Idle for a minute with ten chats that can be woken", 100 * used / IDLE_S, 0.5, "% of a core", 2)


def measure():
    with Rig() as rig:
        os.environ.update(rig.env)
        server = product.start(rig, max_turns=0)
        players = [Player(server, client).join().rest() for client in (rig.claude, rig.codex)]
        rows = [row for player in players for row in latency(server, player)] + list(idle(server, rig.project))
    print(HEAD, *rows, sep="\n")
    return 0 if all(row.holds for row in rows) else 1


if __name__ == "__main__":
    sys.exit(measure() if INSIDE else sandboxed.run(__spec__.name))
