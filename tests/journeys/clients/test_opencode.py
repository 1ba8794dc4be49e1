"""What only the real OpenCode can show of the plugin: prompts, Esc, cut results, compaction, /new, and failures."""

import json
import signal

import pytest

from tests.support.clients import product
from tests.support.servers import MEAT_PROXY, git
from tests.support.waiting import PATIENCE, wait_until
from tests.support.waking.players import Player, notice


def trouble(server):
    return [need["kind"] for need in json.loads(server.cli("needs", "--json").stdout)["needs"]]


def interrupt(player):
    player.terminal.press("Escape")
    player.terminal.wait_for("again to interrupt")
    player.terminal.press("Escape")
    player.wait_until_it_is("idle")


@pytest.mark.timeout(400)
def test_a_terminal_loses_no_mail_and_shows_its_trouble(rig):
    opencode = rig.client("opencode")
    server = product.start(rig)
    peer = server.agent("peer", rig.project).join()
    for name in ("own.txt", "theirs.txt"):
        (rig.project / name).write_text("one\n")
    peer.claim("theirs.txt")
    player = Player(server, opencode).join()
    assert "<name>meat-proxy</name>" in str(opencode.history[-1].body["system"])

    # A verb in its shell speaks as the same chat, and so does a subagent's edit.
    opencode.shell("meat-proxy claim --me opencode own.txt")
    assert "Claimed" in player.shown()
    opencode.call("task", description="Edit", prompt="Edit both.", subagent_type="general")
    assert "Edit both." in player.shown()
    for name, outcome in (("theirs.txt", "claimed by peer"), ("own.txt", "successfully")):
        opencode.edit(name, "one", "two")
        assert outcome in player.shown()
    opencode.say("One of two.")
    assert "One of two." in player.shown()

    # A tool that is not pre-approved waits for the person.
    opencode.mcp(product.SERVER, "list_chats", app="opencode")
    wait_until(lambda: trouble(server) == ["approval"], "the prompt to show")
    player.terminal.wait_for("Allow once")
    player.terminal.press("Enter")
    assert str(rig.project) in player.shown()
    wait_until(lambda: not trouble(server), "the prompt to be gone")
    player.wait_until_it_is("busy")

    player.start("wait", timeout=300)
    player.wait_until_it_is("listening")
    interrupt(player)
    peer.send("After Esc", to="opencode")
    player.is_woken_for("After Esc")

    # OpenCode would cut this at 2,000 lines.
    peer.send("word\n" * 2500, to="opencode")
    assert player.read().count("word") == 2500
    assert "meat_proxy_caller" not in json.dumps(opencode.history[-1].body)

    player.rest().terminal.type("/compact")
    player.terminal.wait_for("you are opencode")
    player.wait_until_it_is("idle")
    player.prompt("go on")
    assert "you are opencode" in json.dumps(opencode.history[-1].body["messages"])

    # Without a server it goes on, and is woken although the server never saw its turn end.
    server.kill()
    opencode.edit("own.txt", "two", "three")
    assert "successfully" in player.shown()
    player.rest(until=None)
    server.start()
    peer.send("After the restart", to="opencode")
    player.is_woken_for("After the restart")

    # A prompt in a new chat ends the old one. A chat that only plans is woken as one.
    player.rest().terminal.type("/new")
    wait_until(lambda: "is over" not in player.terminal.screen(), "the screen to clear")
    player.terminal.press("Tab")
    player.terminal.wait_for("Plan")
    player.prompt("join again")
    assert "Claimed" in peer.claim("own.txt")
    player.join().rest()
    peer.send("While planning", to="opencode")
    assert notice("opencode") in (shown := player.shown())
    assert "Plan mode" in shown

    opencode.fail(401, "Bad key")
    wait_until(lambda: trouble(server) == ["error"], "the error to show")
    player.prompt("try again")
    opencode.fail(429, "Usage limit reached", **{"retry-after": 3600})
    wait_until(lambda: trouble(server) == ["limit"], "the limit to show")


@pytest.mark.timeout(400)
def test_it_is_launched_and_resumed_and_nothing_broken_stops_it(rig):
    opencode = rig.client("opencode")
    git(rig.project, "commit", "-qm", "Start", "--allow-empty")
    server = product.start(rig, "--client", "opencode")

    rig.run(*MEAT_PROXY, "launch", "ada", "--client", "opencode", "--here", "--prompt=--version is the task")

    shown = opencode.shown()
    assert ('launched as "ada"' in shown.text, "--version is the task" in shown.text) == (True, True)
    opencode.mcp(product.SERVER, "claim", paths=["own.txt"])
    assert "Claimed" in opencode.shown().text
    [ada] = json.loads(server.cli("sessions", "--json").stdout)["sessions"]
    assert (ada["name"], ada["runtime"]) == ("ada", "opencode")
    rig.run(*MEAT_PROXY, "retire", "ada", "--close")

    # Resumed, it is the same chat. A server that hangs then costs it only time.
    run = opencode.headless("go on", "--session", ada["session_id"])
    assert "go on" in opencode.shown().text
    opencode.mcp(product.SERVER, "claim", me="ada", paths=["own.txt"])
    assert "Claimed" in opencode.shown().text
    [resumed] = json.loads(server.cli("sessions", "--json").stdout)["sessions"]
    assert resumed["session_id"] == ada["session_id"]
    server.process.send_signal(signal.SIGSTOP)
    rig.callback(server.process.send_signal, signal.SIGCONT)
    (file := rig.project / "free.txt").write_text("one\n")
    opencode.edit(file, "one", "two")
    opencode.shown()
    opencode.say("Edited.")
    assert (run.wait(PATIENCE), file.read_text()) == (0, "two\n")
