"""A runner or server that is killed gives a truthful status and leaves no window behind."""

import os
import sys

import psutil
import pytest

from meatproxy_site.server.loops import jobs as supervision
from rooms.core import runners
from rooms.home import interpreter
from tests.support.secrets_gate.calls import Call, assert_echoed, has_ended, read_reply, with_secret
from tests.support.servers import MEAT_PROXY, Server
from tests.support.waiting import wait_until

UNTIL_TOLD = ["sh", "-c", "echo $$ >> pid; until [ -e go ]; do sleep 0.1; done; echo finished"]


def running_command(folder):
    return int(wait_until(lambda: (folder / "pid").exists() and (folder / "pid").read_text(), "the command"))


def process_of(part):
    runner = psutil.Process(runners._running["runwindows"].pid)
    return runner if part == "runner" else runner.children()[-1]


@pytest.mark.parametrize("part", ["runner", "attendant"])
def test_a_kill_closes_an_open_window_or_ends_a_running_command(site, claude, human, ember, canary, part):
    call = with_secret(claude)
    window = human.window()
    process_of(part).kill()
    window.wait_until_closed()
    assert call.result()["status"] == "worker_stopped"

    call = with_secret(claude, UNTIL_TOLD)
    human.window().answer(canary)
    command = running_command(ember)
    process_of(part).kill()
    result = call.result()
    assert result["status"] == "unknown"
    wait_until(lambda: has_ended(command), "the command to end")
    canary.assert_not_kept_by(site, result)


def test_a_kill_also_ends_what_the_command_started_and_is_deaf_to_sigterm(claude, human, ember):
    call = with_secret(claude, ["sh", "-c", "trap '' TERM; sleep 300 & echo $! > pid; wait"])
    human.window().answer("hunter2")
    grandchild = running_command(ember)
    attendant = process_of("attendant")
    wait_until(lambda: any("lifeline" in child.cmdline() for child in attendant.children()), "the command's lifeline")
    attendant.kill()
    assert call.result()["status"] == "unknown"
    wait_until(lambda: has_ended(grandchild), "the command's child to end")


def test_a_request_is_given_up_when_nobody_is_left_to_report_on_it(site, claude, human):
    call = with_secret(claude)
    window = human.window()
    runner, attendant = process_of("runner"), process_of("attendant")
    attendant.suspend()
    runner.kill()
    attendant.kill()
    window.wait_until_closed()
    assert call.result()["status"] == "worker_stopped"


def test_a_suspended_runner_leaves_its_window_working(site, claude, human):
    call = with_secret(claude)
    window = human.window()
    runner = process_of("runner")
    runner.suspend()
    try:
        window.answer("hunter2")
        assert_echoed(call.result(), "hunter2")
    finally:
        runner.resume()


def test_only_the_runner_that_has_a_request_can_start_its_command_and_only_once(site, claude, human, monkeypatch):
    monkeypatch.setitem(runners._asking, ("runwindows", False), 1)
    call = with_secret(claude)

    def api(route, pid=os.getpid(), **payload):  # noqa: B008
        return site.api(f"runners/{route}", verb="runwindows", pid=pid, **payload)

    def take(**payload):
        return api("take", by_hand=False, timeout=30, **{"holding": []} | payload)

    assert "sees no process" in take(pid=2**30).text
    [order] = take().json()["orders"]
    assert take().json()["orders"] == [order], "an answer that never arrived is given again"
    start = {"id": order["id"], "event": "start", "details": {}}
    assert not api("report", pid=os.getppid(), **start).json()
    assert "no argument 'value'" in api("report", **start | {"details": {"value": "hunter2"}}).text
    assert "has no report 'approve'" in api("report", **start | {"event": "approve"}).text
    assert [api("report", **start).json() for _ in range(2)] == [True, False]
    api("report", **start | {"event": "fail"})
    assert call.result()["status"] == "unknown"
    assert take(holding=[order["id"]]).json() == {"orders": [], "dropped": [order["id"]]}


def test_a_draft_stays_open_while_the_machine_sleeps(site, claude, human):
    reply_id = Call(claude, "ask_user_async", purpose="a letter").result()["reply_id"]
    window = human.window()
    site.advance(hours=8)
    assert read_reply(claude, reply_id, wait_s=0.5)["status"] == "pending"
    window.answer("Dear Sam")
    assert read_reply(claude, reply_id)["text"] == "Dear Sam"


def test_a_runner_that_cannot_start_is_reported(site, claude, human, monkeypatch):
    monkeypatch.setattr(supervision, "START_S", 0.5)
    monkeypatch.setattr(interpreter, "PYTHON", "false")
    result = with_secret(claude).result()
    assert (result["status"], "workers.log" in result["detail"]) == ("worker_stopped", True)


def test_a_killed_server_closes_the_window_but_an_approved_command_reports_to_the_next(home, desk, ember, canary):
    with Server(home / "served", backends="exec", exec=desk.env["MEATPROXY_EXEC"]) as server:
        claude = server.chat("claude", ember)
        with_secret(claude, UNTIL_TOLD)
        desk.window().answer(canary)
        running_command(ember)
        draft = Call(claude, "ask_user_async", purpose="hosts").result()
        window = desk.window()
        left = psutil.Process(server.process.pid).children(recursive=True)
        server.kill()
        window.wait_until_closed()
        (ember / "go").touch()
        server.start()
        assert read_reply(claude, draft["reply_id"])["status"] == "server_stopped"
        result = with_secret(claude, UNTIL_TOLD).result()
        assert (result["status"], result["stdout"]) == ("ran", "finished\n")
        assert len((ember / "pid").read_text().split()) == 1
        wait_until(lambda: all(has_ended(process.pid) for process in left), "the old runner to leave")
        canary.assert_not_kept_by(server, result)


def test_a_runner_run_by_hand_gives_a_server_without_a_screen_its_windows(site, claude, desk, launch):
    env = {"MEATPROXY_HOME": str(site.home)}
    by_hand = [*MEAT_PROXY, "runwindows"]
    assert "no window can open here" in launch(*by_hand, **env).communicate()[1]
    in_a_chat = launch(*by_hand, CODEX_THREAD_ID="1", CODEX_SESSION_ID="1", **env, **desk.env)
    assert "agent's shell" in in_a_chat.communicate()[1]

    runner = launch(*by_hand, **env, **desk.env)
    wait_until(lambda: runners.is_run_by_hand("runwindows"), "the runner")
    call = with_secret(claude)
    desk.window().answer("hunter2")
    assert_echoed(call.result(), "hunter2")
    runner.terminate()
    wait_until(lambda: not runners.is_run_by_hand("runwindows"), "the runner to leave")


def test_nothing_that_draws_a_window_or_holds_a_value_imports_django(launch):
    modules = ["runwindows.runner", "runwindows.attendant", "programs.askpass", "programs.edit", "commit_review"]
    modules += ["windows.prompt", "windows.backends.tmux", "windows.tk_dialog"]
    imports = ", ".join(["meatproxy_site.cli.verbs.programs", *(f"secrets_gate.{name}" for name in modules)])
    check = launch(sys.executable, "-Ic", f"import sys, {imports}; print('django' in sys.modules)")
    assert check.communicate() == ("False\n", "")
