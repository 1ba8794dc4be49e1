"""`runbridge` and a real `claude -p`."""

import psutil

from bridge.clients.claude.sessions import live_sessions
from tests.support.chats.steering import everything_shown, fact, job_id, runner_of, unrestricted
from tests.support.servers import Server
from tests.support.waiting import wait_until


def test_one_process_takes_every_message_and_outlives_the_server(rig):
    server = rig.enter_context(Server(rig.env["MEATPROXY_HOME"]))
    claude, call = rig.claude, unrestricted(server, rig.project).attempt
    elsewhere = rig.home / "another folder"
    elsewhere.mkdir()

    first = call(
        "send_message", app="claude_cli", project=str(elsewhere), text="Count the files", permission_mode="accept-edits"
    )
    assert "> Count the files" in claude.shown().text
    chat = {"app": "claude_cli", "chat": fact("chat", first)}
    [process] = live_sessions()
    assert process.cwd == str(elsewhere)
    assert "--permission-mode=acceptEdits" in psutil.Process(process.pid).cmdline()
    assert "DJANGO_SETTINGS_MODULE" not in psutil.Process(process.pid).environ()
    assert "'Count the files' [busy," in call("list_chats", app="claude_cli")

    second = call("send_message", **chat, text="Hidden ones too")
    assert (fact("status", second), fact("into", second)) == ("steered", fact("job_id", first))
    claude.shell("ls -A")
    assert "> Hidden ones too" in claude.shown().text

    claude.call("Bash", command="touch began; tail -f began")
    wait_until((elsewhere / "began").exists, "the endless command")
    third = call("send_message", **chat, text="Just guess", send_now=True)
    assert fact("status", third) == "interrupted"
    assert "> Just guess" in claude.shown().text
    assert [session.pid for session in live_sessions()] == [process.pid]

    server.stop()
    claude.say("About two.")
    server.start()
    for sent in (first, second, third):
        assert call("wait_reply", job_id=job_id(sent)).endswith("claude_cli replied: About two.")
    wait_until(lambda: not psutil.pid_exists(process.pid), "the quiet process to exit")

    resumed = call("send_message", **chat, text="Are you sure?")
    assert "About two." in everything_shown(claude.shown())
    [process] = live_sessions()
    assert (process.id, process.cwd) == (chat["chat"], str(elsewhere))

    psutil.Process(process.pid).parent().kill()
    psutil.Process(process.pid).kill()
    assert "closed before it answered" in call("wait_reply", job_id=job_id(resumed))

    crashed = call("send_message", **chat, text="Once more")
    claude.shown()
    runner_of(server).children()[0].kill()
    assert "`claude -p` exited with code -9" in call("wait_reply", job_id=job_id(crashed))

    unwanted = call("send_message", **chat, text="Take your time")
    claude.shown()
    [process] = live_sessions()
    server.cli("shell", "-c", f"from bridge.steering import jobs; jobs.cancel({job_id(unwanted)})", check=True)
    wait_until(lambda: not psutil.pid_exists(process.pid), "the cancelled job's process to exit")
