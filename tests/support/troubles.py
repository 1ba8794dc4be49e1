"""Putting a stand-in chat in trouble the way its client would, and reading what the server makes of it."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from bridge.clients.claude.folders import settings_folder
from tests.support.cast import SAMPLES, sample
from tests.support.waiting import PATIENCE, wait_until

BASH = {"tool_name": "Bash", "tool_input": {"command": "deploy --token hunter2"}}


def entry_of(server, name):
    """What `meat-proxy sessions` prints of it."""
    sessions = server.api("tool", "token", name="who", arguments={}).json()["data"]["sessions"]
    return next((entry for entry in sessions if entry["name"] == name), {})


def kind_of(server, name):
    return (entry_of(server, name).get("trouble") or {}).get("kind")


def wait_for_trouble(server, name, kind, timeout=PATIENCE):
    wait_until(lambda: kind_of(server, name) == kind, f"{name}'s trouble to be {kind}", timeout)
    return entry_of(server, name).get("trouble")


def ask_permission(chat, **fields):
    chat.hook("PreToolUse", **BASH, tool_use_id="asked", **fields)
    assert chat.hook_output("PermissionRequest", **BASH, **fields) == ""


def allow(chat, **fields):
    chat.hook("PostToolUse", **BASH, tool_use_id="asked", **fields)


def fail(claude, how, **fields):
    recorded = sample("claude", f"stop_failure_{how}")
    claude.hook("StopFailure", **{key: recorded[key] for key in ("error", "last_assistant_message")} | fields)


def recorded_rows(client):
    [file] = (SAMPLES / client).glob("*_errors.jsonl")
    return [json.loads(line) for line in file.read_text().splitlines()]


def write_rows(file, *rows):
    """As the client would now."""
    with Path(file).open("a") as stream:
        stream.writelines(json.dumps(row | {"timestamp": datetime.now(UTC).isoformat()}) + "\n" for row in rows)


def register(claude, status, pid=None, **facts):
    """Claude Code's entry about itself. Unless another is given, its process is the test's."""
    pid = pid or os.getpid()
    claude.environment["CLAUDE_PID"] = str(pid)
    entry = {"pid": pid, "sessionId": claude.session_id, "status": status, "startedAt": 2**42, **facts}
    (folder := settings_folder() / "sessions").mkdir(parents=True, exist_ok=True)
    (folder / f"{pid}.json").write_text(json.dumps(entry))
