"""1,000 agents in 100 rooms over two processes, on PostgreSQL and Redis. Each message crosses between the two."""

import asyncio
import random
import re
import resource
import time
from contextlib import ExitStack

from tests.bench.load import connect, p50, p99, product
from tests.bench.table import Row
from tests.support.machines.engines import PostgreSQL, Redis
from tests.support.servers import Unprepared

ROOMS, AGENTS_IN_ROOM, SECONDS = 100, 10, 40
# Messages a second.
RATES = (20, 50)


async def team():
    resource.setrlimit(resource.RLIMIT_NOFILE, (8192, 8192))
    with ExitStack() as running:
        postgres, redis = running.enter_context(PostgreSQL()), running.enter_context(Redis())
        engines = {"database_url": postgres.new_database(), "redis_url": redis.url}
        first = running.enter_context(product(**engines))
        second = Unprepared(first.home, max_turns=10**9, max_per_hour=10**9, **engines)
        by_rate = await _deliveries([first, running.enter_context(second)])
    return [
        Row.under(f"1,000 agents, {rate} messages a second: p99 (p50 is {p50(delays):,.0f} ms)", p99(delays), 250, "ms")
        for rate, delays in by_rate.items()
    ]


async def _deliveries(servers):
    delays, by_rate, chance = [], {}, random.Random(1)
    everyone = [(f"room{room}", number) for room in range(ROOMS) for number in range(AGENTS_IN_ROOM)]

    async def listen(room, number):
        connection = connect(servers[number % 2])
        while True:
            mail = await connection.call("wait", me=f"agent{number}", room=room, timeout=600)
            delays.extend(time.perf_counter() - float(due) for due in re.findall(r"due ([\d.]+)", mail))

    async def send(due, room, number):
        """A delay counts from when the send was due, so a backlog is not hidden."""
        connection = connect(servers[1 - number % 2])
        await connection.call("send", me="lead", room=room, to=f"agent{number}", text=f"due {due}", wait=False)
        connection.close()

    setup = connect(servers[0])
    async with asyncio.TaskGroup() as tasks:
        listeners = []
        for room, number in everyone:
            await setup.call("history", me=f"agent{number}", room=room)
            listeners.append(tasks.create_task(listen(room, number)))
        await asyncio.sleep(3)
        for rate in RATES:
            start = time.perf_counter()
            for sent in range(rate * SECONDS):
                await asyncio.sleep((due := start + sent / rate) - time.perf_counter())
                tasks.create_task(send(due, *chance.choice(everyone)))
            async with asyncio.timeout(120):
                while len(delays) < rate * SECONDS:
                    await asyncio.sleep(0.1)
            by_rate[rate] = delays.copy()
            delays.clear()
        for listener in listeners:
            listener.cancel()
    return by_rate
