"""The rows that compare with a floor, each taken in turns with it so that both meet the same machine."""

import asyncio
import json
import random
import shlex
import subprocess
import sys
import time

from tests.bench.load import SETTLE_S, baseline, connect, p50, p99, product, timed
from tests.bench.table import Row
from tests.support.isolation import ROOT
from tests.support.servers import new_repository

ROUNDS = 600
WARM_UP = 30
SENDERS = 8


async def _one_delivery(sender, waiter, room):
    waiting = asyncio.ensure_future(waiter.call("wait", me="waiter", room=room))
    await asyncio.sleep(SETTLE_S)
    start = time.perf_counter()
    sending = asyncio.ensure_future(sender.call("send", me="sender", room=room, to="waiter", text="ping", wait=False))
    assert "ping" in await waiting
    elapsed = time.perf_counter() - start
    await sending
    return elapsed


async def latency():
    room = str(new_repository(ROOT / "latency"))
    with product() as ours, baseline() as floor:
        pairs = {server: (connect(server), connect(server)) for server in (ours, floor)}
        times = {server: [] for server in pairs}
        order = random.Random(0)
        for _ in range(WARM_UP + ROUNDS):
            for server in order.sample(list(pairs), 2):
                times[server].append(await _one_delivery(*pairs[server], room))
    mine, theirs = times[ours][WARM_UP:], times[floor][WARM_UP:]
    return [
        Row.ratio("Send to parked waiter, p50", p50(mine), p50(theirs), "ms", at_most=2),
        Row.ratio("Send to parked waiter, p99", p99(mine), p99(theirs), "ms", at_most=3),
    ]


async def _burst(server, batch, each):
    """Eight senders, each in a room with one reader, who is away."""

    async def keep_sending(number):
        connection, room = connect(server), f"burst{batch}-{number}"
        await connection.call("wait", me="reader", room=room, timeout=0)
        for _ in range(each):
            await connection.call("send", me="sender", room=room, to="reader", text="ping", wait=False)
        connection.close()

    return await timed(asyncio.gather(*map(keep_sending, range(SENDERS))))


async def throughput(batches=6, each=60):
    with product() as ours, baseline() as floor:
        spent = {ours: 0.0, floor: 0.0}
        for batch in range(batches):
            for server in spent:
                spent[server] += await _burst(server, batch, each)
    mine, theirs = (batches * each * SENDERS / spent[server] for server in (ours, floor))
    return [Row.ratio("8 senders at once, no error", mine, theirs, "msg/s", at_least=0.5)]


async def hook(runs=150):
    """The denial of a claimed file, by the command that `install` writes. Both commands go through a shell."""
    repository = new_repository(ROOT / "hook")
    with product() as server:
        server.chat("codex", repository).claim("src")
        claude = server.chat("claude", repository).join()
        edit = json.dumps(claude.payload("PreToolUse", **claude.editing("src/a.py"))).encode()
        ask = "from bridge.hooks import program; print(program.command('claude'))"
        installed = subprocess.check_output([sys.executable, "-c", ask], env=server.env, text=True).strip()
        times = {installed: [], f"{shlex.quote(sys.executable)} -I -S -c pass 2>/dev/null || true": []}
        for _ in range(runs):
            for command, spent in times.items():
                start = time.perf_counter()
                printed = subprocess.run(command, shell=True, input=edit, capture_output=True).stdout
                spent.append(time.perf_counter() - start)
                assert (b"deny" in printed) == (command == installed)
    return [Row.ratio("Installed guard hook, whole process", *map(p50, times.values()), "ms", at_most=2)]
