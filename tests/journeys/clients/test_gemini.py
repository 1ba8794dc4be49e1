"""What only the real Gemini CLI can show: its Esc, its /clear, its quota, its shell, and a server that is away."""

import json
from itertools import count

import pytest

from tests.support.clients import product
from tests.support.servers import MEAT_PROXY, git
from tests.support.waiting import wait_until
from tests.support.waking.players import Player, notice


def trouble(server):
    return [need["kind"] for need in json.loads(server.cli("needs", "--json").stdout)["needs"]]


@pytest.mark.timeout(400)
def test_a_terminal_loses_no_mail_and_shows_its_trouble(rig):
    gemini = rig.client("gemini")
    gemini.allow_shell("meat-proxy")
    server = product.start(rig, "--waking")
    peer = server.agent("peer", rig.project).join()
    player = Player(server, gemini).join()
    assert "meat-proxy" in str(gemini.history[-1].body["systemInstruction"])

    # A verb in its shell speaks as the same chat.
    gemini.shell("meat-proxy claim --me gemini own.txt")
    assert "Claimed" in player.shown()

    # Esc leaves its call parked.
    player.start("wait", timeout=300)
    player.wait_until_it_is("listening")
    player.terminal.press("Escape")
    player.terminal.wait_for("Request cancelled")
    peer.send("After Esc", to="gemini")
    player.is_woken_for("After Esc")

    # The longest message comes whole, also in the call that starts the next waiter.
    player.rest()
    peer.send(longest := "word " * 6500, to="gemini")
    assert notice("gemini") in player.shown()
    assert player.read().count("word") == longest.count("word")

    # Without a server it goes on, and its waiter outlasts the restart.
    server.kill()
    (file := rig.project / "free.txt").write_text("one\n")
    gemini.edit(file, "one", "two")
    assert "Successfully modified" in player.shown()
    server.start()
    player.rest()
    peer.send("After the restart", to="gemini")
    player.is_woken_for("After the restart")

    # /clear ends the chat and its claims. The waiter does not wake the new chat, but serves it.
    player.rest().terminal.type("/clear")
    wait_until(lambda: not peer.attempt("claim", me="peer", room=peer.room, paths=["own.txt"]).refused, "its claim")
    wait_until(lambda: "is over" not in player.terminal.screen(), "the screen to clear")
    player.terminal.wait_for("Type your message")
    assert (shown := player.prompt("join again")).count("join again") == 1
    assert "steering" not in shown
    player.join().rest()
    peer.send("After clearing", to="gemini")
    player.is_woken_for("After clearing")

    # It compresses the chat with no hook, and is reminded of who it is.
    gemini.context_tokens = 100
    timeouts = count(0.1, 0.1)  # Gemini takes five equal calls for a loop.
    wait_until(lambda: "you are gemini" in player.call("wait", timeout=next(timeouts)), "the reminder")

    gemini.shell("touch made.txt")
    wait_until(lambda: trouble(server) == ["approval"], "the prompt to show")
    player.terminal.wait_for("Allow execution")
    player.terminal.press("Enter")
    player.shown()
    gemini.hit_limit()
    player.terminal.wait_for("Keep trying")
    player.terminal.press("2")
    wait_until(lambda: trouble(server) == ["limit"], "the limit to show")


@pytest.mark.timeout(400)
def test_it_is_launched_and_a_hung_server_stops_nothing(rig):
    gemini = rig.client("gemini")
    (gemini.folder / "trustedFolders.json").write_text(json.dumps({str(rig.home): "TRUST_FOLDER"}))
    git(rig.project, "commit", "-qm", "Start", "--allow-empty")
    server = product.start(rig, "--client", "gemini")

    rig.run(*MEAT_PROXY, "launch", "ada", "--client", "gemini", "--prompt=--version is the task")

    shown = gemini.shown()
    assert ('launched as "ada"' in shown.text, "--version is the task" in shown.text) == (True, True)
    gemini.mcp(product.SERVER, "claim", paths=["own.txt"])
    assert "Claimed" in gemini.shown().text
    [ada] = json.loads(server.cli("sessions", "--json").stdout)["sessions"]
    assert (ada["name"], ada["runtime"]) == ("ada", "gemini")

    rig.run(*MEAT_PROXY, "retire", "ada", "--close")

    assert product.edits_while_hung(rig, server, gemini)
