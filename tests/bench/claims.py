"""Claims in number: many that are held, many who wait for them, and one request past every limit."""

import asyncio
import json
from contextlib import ExitStack

import psutil

from tests.bench.load import connect, p50, product, timed
from tests.bench.table import Row
from tests.support.cast import http, in_background
from tests.support.claims.project import write
from tests.support.claims.shell import bash
from tests.support.isolation import ROOT
from tests.support.servers import new_repository

FEW, MANY = 30, 1_000
WAITERS, WANTED = 10, 20
ROUNDS, IDLE_S = 100, 20


async def interleaved(*sides):
    """Each side is its calls by name. Returns each name's median on each side."""
    times = {name: [[] for _ in sides] for name in sides[0]}
    for round_number in range(ROUNDS):
        for name, spent in times.items():
            for side in sorted(range(len(sides)), reverse=bool(round_number % 2)):
                spent[side].append(await timed(sides[side][name]()))
    return {name: list(map(p50, spent)) for name, spent in times.items()}


def calls_of_a_bystander(server, repository):
    chat, client = server.chat("claude", repository), connect(server)

    async def hooks(use):
        for event in ("PreToolUse", "PostToolUse"):
            await asyncio.to_thread(chat.hook, event, **use)

    async def claim():
        for tool in ("claim", "release"):
            await client.call(tool, me="other", room=str(repository), paths=["README.md"])

    return {
        "An edit's hooks": lambda: hooks(chat.editing("README.md") | {"tool_use_id": "edit"}),
        "A command's hooks": lambda: hooks(bash("make test > out.log")),
        "A claim and its release": claim,
    }


def holding(server, name, count):
    """A repository in which one chat holds so many files."""
    repository, files = new_repository(ROOT / name), [f"src/{number}.py" for number in range(count)]
    write(repository, dict.fromkeys(files, "unsaved"))
    holder = server.chat("codex", repository, "holder")
    for start in range(0, count, 100):
        holder.claim(*files[start : start + 100])
    return repository, files


async def many_claims():
    with ExitStack() as running:
        servers = {count: running.enter_context(product()) for count in (MANY, FEW)}
        sides = [calls_of_a_bystander(each, holding(each, f"held{n}", n)[0]) for n, each in servers.items()]
        medians = await interleaved(*sides)
        await asyncio.sleep(3)
        processes = [psutil.Process(server.process.pid) for server in servers.values()]
        before = [sum(process.cpu_times()[:2]) for process in processes]
        await asyncio.sleep(IDLE_S)
        many, few = (100 * (sum(p.cpu_times()[:2]) - b) / IDLE_S for p, b in zip(processes, before, strict=True))
    return [
        *(Row.ratio(f"{name}, {MANY:,} claims to {FEW}", *pair, "ms", at_most=1.3) for name, pair in medians.items()),
        Row.under(f"Idle at {MANY:,} claims ({few:.2f} % at {FEW})", many, 0.5, "% of a core", 2),
    ]


async def line():
    with ExitStack() as running:
        servers, sides, waits = [running.enter_context(product()) for _ in range(2)], [], []
        for server, waiters in zip(servers, (WAITERS, 0), strict=True):
            repository, files = holding(server, f"line{waiters}", WANTED)
            sides.append({"claim": calls_of_a_bystander(server, repository)["A claim and its release"]})
            for number in range(waiters):
                wait = connect(server).call("claim", me=f"w{number}", room=str(repository), paths=files, timeout=600)
                waits.append(asyncio.create_task(wait))
        await asyncio.sleep(2)
        medians = await interleaved(*sides)
        assert not any(wait.done() for wait in waits)
        for wait in waits:
            wait.cancel()
    measure = f"A claim and its release while {WAITERS} wait for {WANTED} other files, and while none does"
    return [Row.ratio(measure, *medians["claim"], "ms", at_most=1.2)]


def oversized_requests(chat):
    def hook(use):
        return "/hooks/codex", json.dumps(chat.payload("PreToolUse", **use))

    deep = {"me": "large", "room": chat.room, "paths": ["a/" * 1900 + str(number) for number in range(100)]}
    patch = "".join(f"*** Add File: new/{number}\n+x\n" for number in range(50_000))
    route, lists = hook(bash("true") | {"more": "MORE"})
    return [
        ("/mcp", json.dumps(chat.request("claim", deep))),
        hook({"tool_name": "apply_patch", "tool_input": {"command": patch}}),
        hook(bash("rm a.py") | {"cwd": "/a" * 2**19}),
        (route, lists.replace('"MORE"', "[" + "[]," * 10**7 + "0]")),
    ]


async def longest_stall(server, repository, requests):
    """The slowest of a bystander's edits, in seconds, while the requests are sent one after another."""
    edit, spent = calls_of_a_bystander(server, repository)["An edit's hooks"], []

    def send():
        for route, body in requests:
            http.post(server.url + route, content=body, headers=server.headers)

    await edit()
    sending = in_background(send)
    while not sending.done():
        spent.append(await timed(edit()))
    sending.result()
    return max(spent)


async def oversized():
    with product() as server:
        repository, _ = holding(server, "oversized", FEW)
        requests = [(route, body.encode()) for route, body in oversized_requests(server.chat("codex", repository))]
        stall = await longest_stall(server, repository, requests)
    return [Row.under("The slowest edit's hooks beside four requests past the limits", 1000 * stall, 250, "ms")]
