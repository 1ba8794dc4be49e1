"""What only the real Copilot CLI can show: its Esc, subagents, compaction, /clear and errors, and a launch."""

import json
import re
from pathlib import Path

import pytest

from tests.support.clients import product
from tests.support.servers import MEAT_PROXY, git
from tests.support.waiting import wait_until
from tests.support.waking.players import Player, notice


def trouble(server):
    return [need["kind"] for need in json.loads(server.cli("needs", "--json").stdout)["needs"]]


def sessions(server):
    return {row["name"]: row for row in json.loads(server.cli("sessions", "--json").stdout)["sessions"]}


@pytest.mark.timeout(400)
def test_a_terminal_loses_no_mail_and_shows_its_trouble(rig):
    copilot = rig.client("copilot")
    copilot.allow_shell("meat-proxy")
    server = product.start(rig, "--waking", "--client", "copilot")
    peer = server.agent("peer", rig.project).join()
    player = Player(server, copilot, "--deny-tool=meat-proxy(release)").join()
    assert "Work with other coding agents" in str(copilot.history[-1].body)

    # A verb in its shell speaks as the same chat, and our approval does not outrank the person's denial.
    copilot.shell("meat-proxy claim --me copilot own.txt")
    assert "Claimed" in player.shown()
    assert "denied" in player.call("release")

    # A subagent is part of the chat, in its shell too.
    copilot.call("task", agent_type="general-purpose", name="helper", description="Help", prompt="help out")
    assert "help out" in player.shown()
    copilot.shell("meat-proxy claim --me helper more.txt")
    assert "Claimed" in player.shown()
    copilot.say("Helped.")
    assert "Helped." in player.shown()
    assert len({row["session_id"] for name, row in sessions(server).items() if name != "peer"}) == 1

    # After Esc it is woken, here for a message that is too long for one result.
    player.start("wait", timeout=300)
    player.wait_until_it_is("listening")
    wait_until(lambda: player.terminal.press("Escape") or player.presence() != "listening", "Esc to take")
    player.wait_until_it_is("idle")
    peer.send(longest := "word " * 6000, to="copilot")
    assert notice("copilot") in player.shown()
    assert "Read all of the saved file" in (preview := player.read())
    assert Path(re.search(r"Saved to: (\S+)", preview)[1]).read_text().count("word") == longest.count("word")

    # Without a server it goes on, and its waiter outlasts the restart.
    server.kill()
    (file := rig.project / "free.txt").write_text("one\n")
    copilot.edit(file, "one", "two")
    assert "updated" in player.shown()
    server.start()
    player.rest()
    peer.send("After the restart", to="copilot")
    player.is_woken_for("After the restart")

    player.rest().terminal.type("/compact")
    assert "summary" in player.shown()
    copilot.say("A summary.")
    player.terminal.wait_for("Compaction completed")
    assert "you are copilot" in player.prompt("go on now")

    # /clear ends the chat and its claims, and the next chat is woken too.
    player.rest().terminal.type("/clear")
    wait_until(lambda: not peer.attempt("claim", me="peer", room=peer.room, paths=["own.txt"]).refused, "its claim")
    wait_until(lambda: "is over" not in player.terminal.screen(), "the screen to clear")
    assert "join again" in player.prompt("join again")
    player.join().rest()
    peer.send("After clearing", to="copilot")
    player.is_woken_for("After clearing")

    # A tool that is not pre-approved is asked about. Only the transcript shows that a turn has failed for good.
    copilot.mcp(product.SERVER, "list_projects")
    wait_until(lambda: trouble(server) == ["approval"], "the prompt to show")
    player.terminal.wait_for("Yes")
    player.terminal.press("Enter")
    player.shown()
    copilot.fail(402, "Payment required.")
    wait_until(lambda: trouble(server) == ["error"], "the error to show")


@pytest.mark.timeout(400)
def test_it_is_launched_and_a_hung_server_stops_nothing(rig):
    copilot = rig.client("copilot")
    copilot.trust(rig.home)
    git(rig.project, "commit", "-qm", "Start", "--allow-empty")
    server = product.start(rig, "--client", "copilot")

    rig.run(*MEAT_PROXY, "launch", "ada", "--client", "copilot", "--prompt=--version is the task")

    shown = copilot.shown()
    assert ('launched as "ada"' in shown.text, "--version is the task" in shown.text) == (True, True)
    copilot.mcp(product.SERVER, "claim", paths=["own.txt"])
    assert "Claimed" in copilot.shown().text
    ada = sessions(server)["ada"]
    assert ada["runtime"] == "copilot"

    rig.run(*MEAT_PROXY, "retire", "ada", "--close")

    assert product.edits_while_hung(rig, server, copilot)
