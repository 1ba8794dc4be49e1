"""The tools and the life of a request, with a scripted person at an `exec` window."""

import json
import socket
import sys

import psutil
import pytest

from meatproxy_site.mcp import calls as mcp_calls
from rooms.home import limits
from rooms.members.callers import Caller
from rooms.work import pausing
from secrets_gate import requests
from secrets_gate.models import SecretRequest
from tests.support.cast import in_background
from tests.support.secrets_gate.calls import ECHO, Call, assert_echoed, has_ended, read_reply, with_secret
from tests.support.waiting import wait_until

COUNT_RUNS = ["sh", "-c", "echo run >> runs; echo done"]


def test_a_variable_reaches_a_command_found_on_the_chats_path_and_run_in_its_folder(site, claude, human, ember, canary):
    tool = ember / "bin" / "deploy"
    tool.parent.mkdir()
    tool.write_text('#!/bin/sh\necho "$PWD $API_TOKEN [$MEATPROXY_HOME] [$(cat)]"; exit 3\n')
    tool.chmod(0o755)
    claude.environment = {"PATH": f"{tool.parent}:/usr/bin:/bin"}
    call = with_secret(claude, ["deploy"], via="env", env_name="API_TOKEN", cwd="src")
    window = human.window()
    assert (window.request["kind"], window.request["argv"]) == ("secret", [str(tool)])
    assert "as API_TOKEN" in window.text
    assert "WARNING:  the program lies in the agent's project" in window.text
    window.answer(f"{canary}\r\n")
    result = call.result()
    assert (result["exit_code"], result["stdout"]) == (3, f"{ember}/src [secret] [] []\n")
    kept = SecretRequest.objects.get()
    assert (kept.status, kept.exit_code, kept.output, kept.question.purpose) == ("ran", 3, "", "log in")
    canary.assert_not_kept_by(site, result)


def test_a_value_is_masked_in_whichever_code_page_the_command_prints_it(claude, human):
    pages = ["cp1252", "cp437", "cp850", "cp932", "latin-1", "ascii", "utf-16-le"]
    script = (
        "import os, sys\n"
        "for stream, errors in ((1, 'replace'), (2, 'backslashreplace')):\n"
        "    os.write(stream, b' '.join(os.environ['T'].encode(page, errors) for page in sys.argv[1:]))"
    )
    call = with_secret(claude, [sys.executable, "-X", "utf8", "-c", script, *pages], via="env", env_name="T")
    human.window().answer("Zó'ż\"密😀k9")
    result = call.result()
    assert result["stdout"].split() == result["stderr"].split() == ["[secret]"] * len(pages)


def test_a_slow_human_gives_pending_and_a_retry_joins_so_nothing_runs_twice(claude, human, ember, monkeypatch):
    with monkeypatch.context() as impatient:
        impatient.setattr(limits, "DEFAULT_WAIT_S", 0.1)
        first, again = with_secret(claude, COUNT_RUNS).result(), with_secret(claude, COUNT_RUNS).result()
    assert (first["status"], first["reply_id"]) == ("pending", again["reply_id"])
    human.window().answer("hunter2")
    wait_until(lambda: SecretRequest.objects.get().status == "ran", "the command")
    late = with_secret(claude, COUNT_RUNS).result()
    assert late["stdout"] == "done\n"
    assert "identical call" in late["detail"]
    assert (ember / "runs").read_text() == "run\n"
    collected = read_reply(claude, first["reply_id"])
    assert (collected["exit_code"], collected["detail"]) == (0, "Its output is no longer kept.")

    afresh = with_secret(claude, COUNT_RUNS)
    human.window().cancel()
    assert afresh.result()["status"] == "cancelled"
    assert (ember / "runs").read_text() == "run\n"


def hang_up_at_the_window(site, human, agent, tool, arguments):
    body = json.dumps(agent.request(tool, arguments))
    head = "".join(f"{name}: {value}\r\n" for name, value in agent.headers.items())
    with socket.create_connection(("127.0.0.1", site.port)) as connection:
        start = f"POST /mcp HTTP/1.1\r\nHost: 127.0.0.1:{site.port}\r\nContent-Length: {len(body)}\r\n"
        connection.sendall(f"{start}{head}\r\n{body}".encode())
        window = human.window()
    wait_until(lambda: not mcp_calls._running, "the server to see the hang-up")
    return window


def test_a_dropped_connection_keeps_the_window_for_the_retry(site, human, ember):
    agent = site.agent("plain")
    arguments = {"purpose": "log in", "argv": ECHO, "via": "stdin", "cwd": str(ember)}
    window = hang_up_at_the_window(site, human, agent, "run_with_secret", arguments)
    retry = Call(agent, "run_with_secret", **arguments)
    assert human.stays_empty()
    window.answer("hunter2")
    assert_echoed(retry.result(), "hunter2")


def test_two_identical_calls_share_one_window_and_both_get_the_output(claude, human, ember):
    calls = [with_secret(claude, COUNT_RUNS) for _ in range(2)]
    wait_until(lambda: len(mcp_calls._running) == 2, "both calls to arrive")
    window = human.window()
    assert human.stays_empty()
    window.answer("hunter2")
    assert [call.result()["stdout"] for call in calls] == ["done\n", "done\n"]
    assert (ember / "runs").read_text() == "run\n"


def test_a_cancelled_call_closes_its_window(claude, human):
    with_secret(claude)
    window = human.window()
    claude.cancel(claude.last_request_id)
    window.wait_until_closed()
    assert SecretRequest.objects.get().status == "withdrawn"


def test_a_cancel_that_follows_the_hang_up_closes_the_window_too(site, human):
    agent = site.agent("plain")
    window = hang_up_at_the_window(site, human, agent, "ask_user", {"purpose": "PR text"})
    agent.cancel(agent.last_request_id)
    window.wait_until_closed()
    assert SecretRequest.objects.get().status == "withdrawn"


def test_drafts_queue_and_each_is_collected_by_its_id(claude, codex, human):
    first = Call(claude, "ask_user_async", purpose="PR text", draft="Adds a limiter.").result()
    second = Call(codex, "ask_user", purpose="hosts")
    window = human.window()
    assert (window.request["label"], window.request["draft"]) == ("SHARED", "Adds a limiter.")
    assert read_reply(claude, first["reply_id"], wait_s=0)["status"] == "pending"
    assert human.stays_empty()
    window.answer("Adds a rate limiter.\n\nZoë")
    human.window().answer("db1")
    assert second.result() == {"status": "answered", "text": "db1"}
    for _ in range(2):
        assert read_reply(claude, first["reply_id"]) == {"status": "answered", "text": "Adds a rate limiter.\n\nZoë"}


def test_the_next_window_opens_while_a_command_still_runs(claude, human, ember):
    slow = with_secret(claude, ["sh", "-c", "until [ -e go ]; do sleep 0.1; done"])
    human.window().answer("hunter2")
    quick = with_secret(claude, ["touch", "go"])
    human.window().answer("hunter2")
    assert [call.result()["exit_code"] for call in (quick, slow)] == [0, 0]


def test_silence_expires_and_a_hung_command_is_ended_with_its_children(site, claude, human, canary):
    site.configure(timeout_s=3)
    hung = with_secret(claude, ["sh", "-c", "sleep 600 & echo $! >&2; head -c 12; wait"])
    human.window().answer(canary)
    ignored = with_secret(claude)
    human.window().wait_until_closed()
    assert ignored.result()["status"] == "expired"
    result = hung.result()
    assert (result["status"], result["timed_out"], result["stdout"]) == ("ran", True, "[secret]")
    wait_until(lambda: has_ended(int(result["stderr"])), "its child to end")
    canary.assert_not_kept_by(site, result)


def test_a_flood_of_output_is_cut_to_fit_and_a_daemon_does_not_hold_up_the_result(claude, human):
    script = 'read v; sleep 20 & echo $!; yes "$v" | head -c 30000000; head -c 99999 /dev/zero >&2; echo " end"'
    call = with_secret(claude, ["sh", "-c", script])
    human.window().answer("hunter2")
    result = call.result()
    psutil.Process(int(result["stdout"].split()[0])).kill()
    assert len(call.future.result().encode()) < limits.RESULT_BYTES
    assert "bytes left out" in result["stdout"]
    assert result["stdout"].endswith(" end\n")
    assert "hunter" not in result["stdout"]


def test_faults_after_the_window_opens_fail_without_quoting_the_value(site, claude, human, canary, ember):
    results = []
    for printed in (canary, json.dumps({"value": f"{canary}\0"}), json.dumps({"value": canary * 1000})):
        call = with_secret(claude, COUNT_RUNS)
        human.window().prints(printed)
        results.append(call.result())
    (program := ember / "gone").touch(0o755)
    call = with_secret(claude, ["./gone"])
    window = human.window()
    program.unlink()
    window.answer(canary)
    results.append(call.result())
    assert [result["status"] for result in results] == ["failed"] * 4
    assert "could not start" in results[-1]["detail"]
    assert not (ember / "runs").exists()
    canary.assert_not_kept_by(site, results)


def test_a_chat_that_ends_takes_its_secret_window_with_it(claude, human):
    call = with_secret(claude)
    window = human.window()
    claude.end()
    window.wait_until_closed()
    assert call.result()["status"] == "withdrawn"


def test_a_confirmation_is_allowed_only_by_yes(site, human):
    for typed, status in ((" Yes ", "allowed"), ("no", "cancelled")):
        asked = requests.open_confirmation(Caller(), "steer codex", {"Target": "codex"}, "run the tests")
        window = human.window()
        assert (window.request["kind"], "| run the tests" in window.text) == ("confirm", True)
        window.answer(typed)
        assert read_reply(site.agent("plain"), asked.reply_id)["status"] == status


def test_a_result_that_nobody_collects_is_dropped_after_a_day(site, claude, human):
    reply_id = Call(claude, "ask_user_async", purpose="hosts").result()["reply_id"]
    human.window().answer("db1")
    wait_until(lambda: SecretRequest.objects.get().output, "the answer")
    site.advance(hours=25)
    wait_until(lambda: not SecretRequest.objects.get().output, "the answer to be dropped")
    assert read_reply(claude, reply_id)["detail"] == "Its output is no longer kept."


def test_an_ssh_manager_list_in_toml_is_read(site, human, home):
    (home / "hosts.toml").write_text('[ssh_servers.web]\nhost = "127.0.0.1"\nuser = "deploy"\nport = 2222\n')
    site.configure(ssh_manager_file="~/hosts.toml")
    call = Call(site.agent("plain"), "run_with_sudo", argv=["id"], server="web")
    window = human.window()
    assert "web (127.0.0.1, port 2222), over ssh\nLogin:    deploy" in window.text
    window.cancel()
    assert call.result()["status"] == "cancelled"


def test_bad_calls_are_refused_at_once_and_open_no_window(site, claude, human):
    secret = {"purpose": "log in", "argv": ["true"], "via": "stdin"}
    for tool, arguments, cause in [
        ("run_with_secret", secret | {"argv": ["no-such-program"]}, "no program no-such-program"),
        ("run_with_secret", secret | {"argv": ["gh auth login"]}, '["sh", "-c"'),
        ("run_with_secret", secret | {"argv": []}, "argv is empty"),
        ("run_with_secret", secret | {"argv": ["echo", "x" * 30_000]}, "too long to show"),
        ("run_with_secret", secret | {"cwd": "missing"}, "is not a folder"),
        ("run_with_secret", secret | {"purpose": " "}, "purpose is empty"),
        ("run_with_secret", secret | {"via": "argv"}, "via must be"),
        ("run_with_secret", secret | {"via": "env"}, "needs env_name"),
        ("run_with_secret", secret | {"env_name": "TOKEN"}, 'Pass via="env"'),
        *(
            ("run_with_secret", secret | {"via": "env", "env_name": name}, "changes what a program runs")
            for name in ("PATH", "LD_PRELOAD", "BASH_ENV", "NODE_OPTIONS", "ComSpec", "pathext", "PSModulePath")
        ),
        ("run_with_sudo", {"argv": ["sudo", "id"]}, "without sudo"),
        ("run_with_sudo", {"argv": ["id"], "server": "-oProxyCommand=false"}, "The hosts are: none"),
        ("ask_user", {"purpose": "text", "draft": "x" * 40_000}, "over 32 KiB"),
        ("read_reply", {"reply_id": "nope"}, "no request 'nope'"),
        ("read_reply", {"reply_id": "nope", "wait_s": 601}, "wait_s must be"),
    ]:
        refusal = claude.attempt(tool, **arguments)
        assert refusal.refused
        assert cause in refusal
    assert "folder of this chat is not known" in site.agent("plain").attempt("run_with_secret", **secret)
    assert not SecretRequest.objects.exists()


def test_an_agent_in_a_loop_cannot_queue_windows_without_end(claude, human):
    results = [claude.attempt("ask_user_async", purpose=f"number {n}") for n in range(requests.MAX_OPEN + 1)]
    assert [result.refused for result in results] == [False] * requests.MAX_OPEN + [True]


@pytest.mark.parametrize("route", ["take", "watch", "report"])
def test_the_agents_token_cannot_act_as_a_runner(site, route):
    assert site.api(f"runners/{route}", credential="token", id=1).status_code in (401, 403)


def test_a_paused_chat_without_hooks_opens_no_window(codex, human):
    codex.join()
    pausing.pause(None)
    result = codex.post("ask_user_async", {"purpose": "a letter"}, codex.meta("call_1"))
    assert "has paused you" in result
    assert not SecretRequest.objects.exists()


def test_a_pause_ends_the_wait_for_a_window_and_leaves_the_window_open(claude, human):
    waiting = in_background(claude.attempt, "ask_user", purpose="a letter")
    window = human.window()
    paused = pausing.pause(None)
    assert "The request stands" in waiting.result(60)
    window.answer("Dear Sam")
    pausing.resume(paused)
    assert "Dear Sam" in claude.attempt("read_reply", reply_id=SecretRequest.objects.get().reply_id)


def test_a_text_that_is_too_long_to_send_comes_back_to_the_human_whole(claude, human):
    call = Call(claude, "ask_user", purpose="the log")
    human.window().answer("x" * 40_000)
    again = human.window()
    assert again.request["draft"] == "x" * 40_000
    assert "Not sent: your text is over 32 KiB" in again.text
    again.answer("shorter")
    assert call.result() == {"status": "answered", "text": "shorter"}


def test_a_command_that_prints_a_urls_password_or_most_of_it_shows_the_agent_only_the_host(site, claude, human, canary):
    script = "IFS=:@ read -r _ _ password host; echo $host $password; echo $password | cut -c-15 | fold -w 6"
    call = with_secret(claude, ["sh", "-c", script])
    human.window().answer(f"postgres://app:{canary}@db.example.com/app")
    result = call.result()
    assert result["stdout"] == "db.example.com/app [secret]\n[secret]\n"
    canary.assert_not_kept_by(site, result)
