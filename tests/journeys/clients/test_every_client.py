"""The one journey that every real client takes, after a plain install. Its driver is in tests/support/clients/."""

import json

import pytest

from bridge.clients import registry
from tests.support.clients import product
from tests.support.waiting import PATIENCE, wait_until
from tests.support.waking.players import Player, notice

DRAFT = "half a thought"


def sessions(server):
    return {row["name"]: row for row in json.loads(server.cli("sessions", "--json").stdout)["sessions"]}


@pytest.mark.timeout(400)
@pytest.mark.parametrize("name", registry.CLIENTS)
def test_it_talks_is_guarded_is_held_and_is_woken(rig, name):
    client, theirs = rig.client(name), rig.project / "theirs.txt"
    client.allow_shell()
    server = product.start(rig, "--waking")
    theirs.write_text("one\n")
    peer = server.agent("peer", rig.project).join()
    peer.claim(theirs)

    def call(tool, **arguments):
        client.mcp(product.SERVER, tool, me="solo", room=str(rig.project), **arguments)
        return client.shown().text

    # Headless, it talks as its own chat.
    run = client.headless("join the room")
    assert "join the room" in client.shown().text
    assert "Sent #" in call("send", to="peer", text="Ready <now>.", wait=False)
    assert peer.read().texts == ["Ready <now>."]
    assert "Claimed" in call("claim", paths=["own.txt"])
    solo = sessions(server)["solo"]
    assert solo["runtime"] == name

    # It is kept from another's file, and hears when that is free.
    client.edit(theirs, "one", "two")
    assert "claimed by peer" in client.shown().text
    client.shell("sed -i s/one/two/ theirs.txt")
    assert "claimed by peer" in client.shown().text
    assert theirs.read_text() == "one\n"
    peer.call("release")
    assert "Free now: theirs.txt" in call("wait", timeout=30)

    # Pause stops it.
    where = {"room": peer.room, "cwd": peer.room, "name": "solo"}
    server.api("pause", **where, reason="wrong branch").raise_for_status()
    client.shell("sed -i s/one/two/ own.txt")
    assert "paused you (wrong branch)" in client.shown().text
    server.api("resume", **where).raise_for_status()
    call("wait", timeout=0)

    # It is held for its answer, which it is either given or told to read.
    client.say("Listening.")
    wait_until(server.agent("solo", rig.project).is_listening, "the hold")
    peer.send("DONE: all is well", to="solo")
    if "all is well" not in (shown := client.shown().text):
        assert notice("solo") in shown
        assert "all is well" in call("wait", timeout=0)
    assert "Claimed" in call("claim", paths=["own.txt"])
    client.say("Finished at last.")
    assert run.wait(PATIENCE) == 0
    wait_until(lambda: not peer.attempt("claim", me="peer", room=peer.room, paths=["own.txt"]).refused, "its claim")

    # What it said can be read under the id that `sessions` gave.
    app = next(app for app in (f"{name}_cli", name) if not peer.attempt("list_chats", app=app).refused)
    assert solo["session_id"] in peer.attempt("list_chats", app=app)
    assert "Finished at last." in peer.attempt("read_chat", app=app, chat=solo["session_id"])

    # Idle in a terminal, it is woken again and again, and the person's draft stays.
    player = Player(server, client).join().rest()
    player.terminal.type(DRAFT, enter=False)
    for text in ("Is a < b?", "And now?"):
        peer.send(text, to=name)
        assert f"peer -> {name}: {text}" in player.is_woken_for(text)
        player.rest()
    player.terminal.wait_for(DRAFT)
