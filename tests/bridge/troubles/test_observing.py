"""What the server makes of each client's hooks and files. The real clients are in journeys/test_trouble.py."""

import json
import os
import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from bridge.clients.claude import failures
from rooms import clock
from tests.support.cast import http, sample
from tests.support.faults.rig import signed_in
from tests.support.troubles import (
    BASH,
    allow,
    ask_permission,
    entry_of,
    fail,
    kind_of,
    recorded_rows,
    register,
    wait_for_trouble,
    write_rows,
)
from tests.support.waiting import wait_until


@pytest.fixture(params=["claude", "codex"])
def worker(request, site, ember):
    return site.chat(request.param, ember, "worker").join()


def test_a_prompt_shows_in_sessions_until_its_tool_has_run(site, worker):
    assert entry_of(site, "worker")["trouble"] is None
    ask_permission(worker)

    [entry] = json.loads(site.cli("sessions").stdout)["sessions"]
    assert entry["trouble"]["kind"] == "approval"
    assert clock.now() - clock.parse(entry["trouble"]["since"]) < timedelta(minutes=1)
    assert "Bash" in entry["trouble"]["detail"]
    assert "hunter2" not in json.dumps(entry)
    assert "approval" in site.cli("sessions", "--table").stdout
    assert "is waiting for approval" in site.agent("lead").attempt("who")

    allow(worker)
    assert kind_of(site, "worker") is None


def test_work_behind_a_prompt_does_not_clear_it(site, worker):
    ask_permission(worker)
    worker.hook("PostToolUse", tool_name="Read", tool_input={}, tool_use_id="beside")
    allow(worker, agent_id="helper")
    assert kind_of(site, "worker") == "approval"

    worker.prompt("No, do this instead")
    assert kind_of(site, "worker") is None


def test_a_subagents_prompt_outlasts_its_parents_turn(site, claude):
    site.configure(hook_wait=0)
    ask_permission(claude.join(), agent_id="helper")
    claude.stop()
    assert kind_of(site, "claude") == "approval"

    allow(claude, agent_id="helper")
    assert kind_of(site, "claude") is None


@pytest.mark.parametrize(("status", "state"), [("busy", "busy"), ("idle", "away")], ids=["yes", "esc"])
def test_claudes_registry_tells_how_a_prompt_was_answered(site, claude, status, state):
    register(claude, "busy")
    claude.join().prompt("go")
    register(claude, "waiting", waitingFor="permission prompt")
    wait_for_trouble(site, "claude", "approval")  # With no hook, as in a home that an earlier release wired.

    register(claude, status)

    wait_for_trouble(site, "claude", None)
    assert entry_of(site, "claude")["state"] == state


@pytest.mark.parametrize(
    ("how", "kind", "has_reset"),
    [
        ("usage_limit", "limit", True),
        ("billing", "limit", False),
        ("rate_limit", "error", False),
        ("overloaded", "error", False),
        ("auth", "error", False),
        ("context", "error", False),
    ],
)
def test_a_failed_turn_is_a_limit_or_an_error_until_the_next_prompt(site, claude, how, kind, has_reset):
    fail(claude.join(), how)

    entry = entry_of(site, "claude")
    assert (entry["trouble"]["kind"], bool(entry["trouble"]["resets_at"])) == (kind, has_reset)
    assert entry["trouble"]["detail"] == sample("claude", f"stop_failure_{how}")["last_assistant_message"]
    assert entry["state"] != "busy"
    claude.prompt("again")
    assert kind_of(site, "claude") is None


@pytest.mark.parametrize("fields", [{}, {"error": 7, "last_assistant_message": ["x"]}, {"error": "x\n" * 9000}])
def test_a_failure_of_any_shape_is_one_line(site, claude, fields):
    claude.join().hook("StopFailure", **fields)

    trouble = entry_of(site, "claude")["trouble"]
    assert trouble["kind"] == "error"
    assert len(trouble["detail"].splitlines()) == 1
    assert len(trouble["detail"]) < 300


@pytest.mark.parametrize(
    ("words", "zone", "expected"),
    [("4:04am", "UTC", "04:04"), ("12am", "Asia/Kolkata", "00:00"), ("Mar 2, 12:30pm", "America/Lima", "Mar 02 12:30")],
)
def test_a_reset_is_read_from_the_hooks_words(words, zone, expected):
    until = failures.trouble_of("rate_limit", f"You've hit your limit · resets {words} ({zone})").until
    assert f"{until.astimezone(ZoneInfo(zone)):%b %d %H:%M}".endswith(expected)


@pytest.mark.parametrize("words", ["4:99am (UTC)", "4am (Mars/Base)", "Feb 31, 4am (UTC)", "4am (America)", "soon"])
def test_a_reset_that_cannot_be_read_is_unknown(words):
    assert failures.trouble_of("rate_limit", f"You've hit your limit · resets {words}")[::2] == ("limit", None)


@pytest.mark.parametrize("is_hooked", [True, False])
def test_claudes_transcript_has_the_exact_reset_and_the_context(site, claude, tmp_path, is_hooked):
    answer, limit, *_ = recorded_rows("claude")
    limit["quotaLimits"]["resetsAt"] = reset = int(time.time()) + 4 * 86400
    claude.join().hook("UserPromptSubmit", prompt="go", transcript_path=str(file := tmp_path / "chat.jsonl"))

    write_rows(file, answer, limit)
    if is_hooked:
        fail(claude, "usage_limit", transcript_path=str(file))

    assert wait_for_trouble(site, "claude", "limit")["resets_at"] == datetime.fromtimestamp(reset, UTC).isoformat()
    wait_until(lambda: entry_of(site, "claude")["usage"] == {"context_tokens": 51_000}, "its usage")


def test_codexs_rollout_tells_of_usage_a_limit_an_error_and_the_next_turn(site, codex, tmp_path):
    _, _, count, limit, no_credit, too_many, *_ = recorded_rows("codex")
    count["payload"]["rate_limits"]["primary"]["resets_at"] = reset = int(time.time()) + 3600
    started = {"type": "event_msg", "payload": {"type": "task_started"}}
    codex.join().hook("UserPromptSubmit", prompt="go", transcript_path=str(file := tmp_path / "rollout.jsonl"))

    write_rows(file, started, count, limit)
    assert wait_for_trouble(site, "codex", "limit")["resets_at"] == datetime.fromtimestamp(reset, UTC).isoformat()
    assert "context 51k of 258k, plan 100%" in site.agent("lead").attempt("who")
    write_rows(file, started, too_many)
    assert "429" in wait_for_trouble(site, "codex", "error")["detail"]
    write_rows(file, started)
    wait_for_trouble(site, "codex", None)
    count["payload"]["rate_limits"]["primary"]["resets_at"] = 1000
    write_rows(file, count, no_credit)
    assert wait_for_trouble(site, "codex", "limit")["resets_at"] is None


def test_codexs_model_hook_tells_of_a_limit_but_not_of_a_request_that_may_be_retried(site, codex):
    def request(error):
        codex.hook("PostModelRequest", thread_id=codex.session_id, status="failed", error=error)

    codex.join()
    request("stream disconnected")
    assert kind_of(site, "codex") is None
    request(sample("codex", "post_model_request_usage_limit")["error"])
    assert kind_of(site, "codex") == "limit"


def test_a_transcript_that_cannot_be_read_hides_no_other_chats_trouble(site, ember, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    odd = {"type": "event_msg", "payload": {"type": "token_count", "info": {"model_context_window": float("nan")}}}
    write_rows(junk := tmp_path / "junk", odd, {"type": "assistant", "isApiErrorMessage": 1, "message": None})
    for number, path in enumerate((pipe, tmp_path, junk, "x" * 5000)):
        for client in ("claude", "codex"):
            site.chat(client, ember, f"{client}{number}").hook("UserPromptSubmit", transcript_path=str(path))
    codex = site.chat("codex", ember).join()
    codex.hook("UserPromptSubmit", transcript_path=str(file := tmp_path / "rollout.jsonl"))

    write_rows(file, recorded_rows("codex")[5])

    wait_for_trouble(site, "codex", "error")


def test_a_client_that_cannot_be_looked_at_hides_no_other_clients_trouble(site, claude, codex, monkeypatch, caplog):
    async def broken(*_):
        raise RuntimeError("a new format")

    monkeypatch.setattr("bridge.clients.codex.troubles.look", broken)
    codex.join()
    register(claude, "busy")
    claude.join().prompt("go")
    wait_until(lambda: "cannot be looked at" in caplog.text, "the fault to be logged")

    register(claude, "waiting", waitingFor="permission prompt")

    wait_for_trouble(site, "claude", "approval")
    assert caplog.text.count("cannot be looked at") == 1


def test_the_board_shows_trouble_as_text_and_the_running_tool(site, claude, codex):
    fail(claude.join(), "overloaded", last_assistant_message="<img src=x>")
    codex.join().hook("PreToolUse", **BASH, tool_use_id="long")
    site.advance(minutes=4)

    room, work = (http.get(site.url + path, headers=signed_in(site)).text for path in ("/rooms/ember/", "/work-list/"))

    assert "claude has stopped on an error" in room
    assert "&lt;img src=x&gt;" in room
    assert "<img src=x>" not in room
    for page in (room, work):
        assert 'data-presence="error"' in page
        assert "Bash</code> <span>for 4m" in page


def test_who_shows_the_running_tool_and_for_how_long(site, worker):
    worker.hook("PreToolUse", **BASH, tool_use_id="long")
    worker.hook("PreToolUse", tool_name="Read", tool_input={}, tool_use_id="short")
    worker.hook("PostToolUse", tool_name="Read", tool_input={}, tool_use_id="short")
    site.advance(minutes=4)

    assert "running Bash for 4m" in site.agent("lead").attempt("who")
    assert entry_of(site, "worker")["tool"]["name"] == "Bash"
    worker.hook("PostToolUse", **BASH, tool_use_id="long")
    assert entry_of(site, "worker")["tool"] is None
