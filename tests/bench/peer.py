"""Our hook and `send` against those of hcom, the fastest peer: `python -m tests.bench.peer`.

hcom comes from PyPI into an environment of its own, and runs only in the sandbox, where it can reach no host.
"""

import tests.support.isolation  # isort: skip

import json
import os
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from tests.bench import sandboxed
from tests.bench.load import p50, product
from tests.bench.table import HEAD, Row
from tests.support.clients.plugin import INSIDE
from tests.support.servers import new_repository
from tests.support.waiting import wait_until

ROOT = tests.support.isolation.ROOT
PEER = "hcom==0.7.31"
ROUNDS = 100
# hcom's hooks act only in a chat that it has launched. This stands in for Claude Code, and tells its environment.
STAND_IN = """#!/bin/sh
[ "$1" = --version ] && exec echo "2.1.358 (Claude Code)"
env -0 > "$HOME/draft" && mv "$HOME/draft" "$HOME/launched"
exec sleep 600
"""


def launch_in_hcom(chat, repository):
    """The environment of a chat that hcom knows."""
    (home := ROOT / "hcom").mkdir()
    (home / "claude").write_text(STAND_IN)
    (home / "claude").chmod(0o755)
    env = {"HOME": str(home), "PATH": f"{home}:{os.environ['PATH']}"}
    run("hcom claude -p hello --go", env, repository, check=False)
    wait_until((home / "launched").exists, "hcom's launch")
    env = dict(pair.split("=", 1) for pair in (home / "launched").read_text().split("\0") if pair)
    run("hcom sessionstart", env, repository, chat.payload("SessionStart", source="startup"))
    return env


def run(command, env, folder, payload=None, check=True):
    given = json.dumps(payload) if payload else ""
    done = subprocess.run(command, shell=True, env=env, cwd=folder, input=given, capture_output=True, text=True)
    assert not (check and done.returncode), done
    return done.stdout


def measure():
    repository, python = new_repository(ROOT / "ember"), shlex.quote(sys.executable)
    with product() as server:
        claude = server.chat("claude", repository).join()
        codex = server.chat("codex", repository).join()
        edit = claude.payload("PreToolUse", **claude.editing("a.py"))
        ours, theirs = server.env | {"CODEX_SESSION_ID": codex.session_id}, launch_in_hcom(claude, repository)
        ask = f"{python} -c 'from bridge.hooks import program; print(program.command(\"claude\"))'"
        commands = {
            "our hook": (run(ask, ours, repository).strip(), ours, edit),
            "their hook": ("hcom pre", theirs, edit),
            "our send": (f"{Path(sys.executable).with_name('meat-proxy')} send --to claude --no-wait hi", ours, None),
            "their send": (f"hcom send --from codex @{theirs['HCOM_INSTANCE_NAME']} -- hi", theirs, None),
            "python": (f"{python} -c pass", ours, None),
        }
        spent = defaultdict(list)
        for _ in range(ROUNDS):
            for name, (command, env, payload) in commands.items():
                start = time.perf_counter()
                run(command, env, repository, payload)
                spent[name].append(time.perf_counter() - start)
        assert "a.py" in run("hcom events --type status", theirs, repository), "hcom's hook did nothing"
    ms = {name: p50(times) for name, times in spent.items()}
    rows = [
        Row.compared("The hook before an edit, against hcom's", ms["our hook"], ms["their hook"], "ms"),
        Row.compared("`meat-proxy send`, against hcom's", ms["our send"], ms["their send"], "ms"),
        Row.ratio("`meat-proxy send`, against `python -c pass`", ms["our send"], ms["python"], "ms", at_most=2),
    ]
    print(HEAD, *rows, sep="\n")
    return 0 if all(row.holds for row in rows) else 1


def install_and_measure():
    environment = ROOT / "peer"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "-q", "--only-binary=:all:", PEER], check=True)
    return sandboxed.run(__spec__.name, environment)


if __name__ == "__main__":
    sys.exit(measure() if INSIDE else install_and_measure())
