"""What the kept copies add to the installed hook: a claimed folder of 3,000 files, in turns with no claim at all."""

import json
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack

from tests.bench.load import p50, product
from tests.bench.table import Row
from tests.support.claims.project import write
from tests.support.claims.shell import bash
from tests.support.isolation import ROOT
from tests.support.servers import git, new_repository

FILES = 3_000
CHANGED = 10
ROUNDS = 40
# A model takes far longer over its next call. Without it, one server's sweep would be counted against the other.
BETWEEN_CALLS_S = 0.1


def calls_on(server, repository, *, claimed):
    """Each kind of call, as a function that makes one and returns how long its two hooks took."""
    write(repository, {f"src/{number // 50}/{number}.py": f"{number}\n" for number in range(FILES)})
    git(repository, "add", "-A")
    git(repository, "commit", "-qm", "Many")
    write(repository, {f"src/0/{number}.py": "changed\n" for number in range(CHANGED)})
    holder, other = server.chat("codex", repository).join(), server.chat("claude", repository).join()
    if claimed:
        holder.claim("src")
    ask = "from bridge.hooks import program; print(program.command('CLIENT'))"
    installed = subprocess.check_output([sys.executable, "-c", ask], env=server.env, text=True).strip()

    def call(chat, use, writes=None):
        use, spent = use | {"tool_use_id": uuid.uuid4().hex}, 0
        for event in ("PreToolUse", "PostToolUse"):
            if writes and event == "PostToolUse":
                (repository / writes).write_text(use["tool_use_id"])
            command, payload = installed.replace("CLIENT", chat.client), json.dumps(chat.payload(event, **use))
            start = time.perf_counter()
            assert not subprocess.check_output(command, shell=True, input=payload.encode())
            spent += time.perf_counter() - start
        time.sleep(BETWEEN_CALLS_S)
        return spent

    return {
        "another chat's script": lambda: call(other, bash("make test")),
        "another chat's edit": lambda: call(other, other.editing("README.md"), "README.md"),
        "the holder's script": lambda: call(holder, bash("make test")),
        "the holder's edit, which is copied": lambda: call(holder, holder.editing("src/a.py"), "src/a.py"),
    }


async def copies():
    with ExitStack() as stack:
        servers = {claimed: stack.enter_context(product()) for claimed in (True, False)}
        calls = {
            claimed: calls_on(server, new_repository(ROOT / f"copies-{claimed}"), claimed=claimed)
            for claimed, server in servers.items()
        }
        times = {(kind, claimed): [] for kind in calls[True] for claimed in calls}
        for number in range(ROUNDS):
            for kind, claimed in list(times)[:: 1 if number % 2 else -1]:
                times[kind, claimed].append(calls[claimed][kind]())
        assert len(list((servers[True].home / "copies").iterdir())) == 1 + ROUNDS
    return [
        Row.ratio(
            f"Both hooks with {FILES:,} files claimed: {kind}",
            *(p50(times[kind, claimed]) for claimed in (True, False)),
            "ms",
            at_most=1.1,
        )
        for kind in calls[True]
    ]
