"""How long a wake-up takes and what it costs, with the real terminals: `python -m tests.bench.wake`."""

import os
import statistics
import sys
import time

import psutil

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from tests.bench import context, sandboxed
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


def idle(server, room, requests):
    """Beside the two real chats, eight stand-ins keep a waiter parked."""
    for number in range(8):
        chat = server.chat("claude", room, f"chat{number}")
        chat.environment = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_PID": str(os.getpid())}
        chat.join().stop()
        in_background(chat.hook_output, "Stop", "rewake")
    time.sleep(3)
    process = psutil.Process(server.process.pid)
    before, asked = sum(process.cpu_times()[:2]), sum(map(len, requests))
    time.sleep(IDLE_S)
    used = sum(process.cpu_times()[:2]) - before
    yield Row.under("Idle for a minute with ten chats that can be woken", 100 * used / IDLE_S, 0.5, "% of a core", 2)
    made = sum(map(len, requests)) - asked
    yield Row("Model requests of the two real chats in that minute", str(made), "0", not made)


def measure():
    with Rig() as rig:
        os.environ.update(rig.env)
        clients = rig.claude, rig.codex
        requests = {client: context.count_requests(client) for client in clients}
        bare = {client: context.new_chat(client) for client in clients}
        server = product.start(rig, max_turns=0)
        rows = [row for client in clients for row in context.installed(client, bare[client])]
        for player in [Player(server, client).join().rest() for client in clients]:
            rows += [*latency(server, player), *context.wake_up(server, player, requests[player.client])]
        rows += idle(server, rig.project, requests.values())
        rows += context.cache_on_a_plan(rig.claude)
    print(HEAD, *rows, sep="\n")
    return 0 if all(row.holds for row in rows) else 1


if __name__ == "__main__":
    sys.exit(measure() if INSIDE else sandboxed.run(__spec__.name))
