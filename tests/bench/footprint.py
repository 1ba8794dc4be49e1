"""What the server costs while it does nothing much."""

import asyncio
import json
import statistics
import subprocess
import time
from contextlib import ExitStack

import psutil

from tests.bench.load import connect, product
from tests.bench.table import Row
from tests.support import troubles
from tests.support.cast import in_background
from tests.support.isolation import ROOT
from tests.support.receiver import Receiver
from tests.support.servers import new_repository

MB = 1_000_000
IDLE_S = 60


async def memory(waits=1000):
    with product() as server:
        process = psutil.Process(server.process.pid)
        await connect(server).rpc("tools/list")
        await connect(server).call("wait", me="first", room="first", timeout=0)
        idle, threads = process.memory_info().rss, process.num_threads()
        calls = (connect(server).call("wait", me="waiter", room=f"room{n}", timeout=600) for n in range(waits))
        parked = asyncio.gather(*calls)
        await asyncio.sleep(20)  # Long enough for each to have become a stream of progress notices.
        assert server.agent("waiter", f"room{waits - 1}").is_listening()
        assert not parked.done()
        busy, added = process.memory_info().rss, process.num_threads() - threads
        parked.cancel()
        await asyncio.gather(parked, return_exceptions=True)
    return [
        Row.under("Memory, idle", idle / MB, 160, "MB"),
        Row.under(f"Memory with {waits:,} parked waits ({added} threads added)", busy / MB, 250, "MB"),
    ]


async def idle():
    """Five chats are parked in `wait`, and five in a hook."""
    repository = new_repository(ROOT / "idle")
    with product() as server:
        chats = [server.chat(("claude", "codex")[n % 2], repository, f"chat{n}").join() for n in range(10)]
        parked = [chat.park(timeout=600) for chat in chats[:5]] + [in_background(chat.stop) for chat in chats[5:]]
        used = await _percent_of_a_core(server)
        assert not any(call.done() for call in parked)
    return [Row.under("Idle for a minute with ten chats waiting", used, 0.5, "% of a core", 2)]


async def watching():
    label = "Idle for a minute with ten chats watched"
    used = {label: await _watched(alerts=False), f"{label}, and alerts on": await _watched(alerts=True)}
    return [Row.under(label, percent, 0.5, "% of a core", 2) for label, percent in used.items()]


async def _watched(*, alerts):
    """Ten chats are between turns, each with a process and a transcript to watch. A kill shows that they were."""
    repository = new_repository(ROOT / f"watching-{alerts}")
    with Receiver() as phone, ExitStack() as stack:
        server = stack.enter_context(product(alerts=phone.url, alert_after=1) if alerts else product())
        for n in range(10):
            process = stack.enter_context(subprocess.Popen(["sleep", "600"]))
            stack.callback(process.kill)
            chat = server.chat("claude", repository, f"chat{n}")
            chat.environment |= {"CLAUDE_CODE_SESSION_ATTENDED": "1"}
            troubles.register(chat, "idle", process.pid)
            troubles.write_rows(transcript := ROOT / f"chat{n}.jsonl", troubles.recorded_rows("claude")[0])
            chat.join().hook("Stop", transcript_path=str(transcript))
            in_background(chat.hook_output, "Stop", "rewake")
        used = await _percent_of_a_core(server)
        process.kill()
        troubles.wait_for_trouble(server, "chat9", "died", 5)
        if alerts:
            phone.wait_for(1)
    return used


async def _percent_of_a_core(server):
    await asyncio.sleep(3)
    process = psutil.Process(server.process.pid)
    before = sum(process.cpu_times()[:2])
    await asyncio.sleep(IDLE_S)
    return 100 * (sum(process.cpu_times()[:2]) - before) / IDLE_S


async def start(runs=5):
    server, spent = product(), []
    server.start().stop()
    for _ in range(runs):
        began = time.perf_counter()
        starting = in_background(server.start)
        while not server.is_up():
            await asyncio.sleep(0.01)
        await connect(server).rpc("tools/list")
        spent.append(time.perf_counter() - began)
        starting.result().stop()
    return [Row.under("`serve` to first answer, existing home", statistics.median(spent), 2, "s", 2)]


async def tool_list():
    rows = []
    for groups, limit in (("all", 12_600), ("talk,team", 8_000), ("talk", 4_000)):
        with product(tools=groups) as server:
            listed = await connect(server).rpc("tools/list")
        size = len(json.dumps(listed, separators=(",", ":")))
        rows.append(Row.under(f"`tools/list`, {groups} ({len(listed['tools'])} tools)", size, limit, "bytes"))
    return rows
