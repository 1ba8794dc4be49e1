"""The person stops the real terminals and lets them go on, with the test playing their models."""

from tests.support.clients import product
from tests.support.waking.players import Player


def test_pause_stops_chats_that_never_joined_and_only_a_typed_prompt_lifts_the_cap(rig):
    server = product.start(rig, max_turns=1)
    players = Player(server, rig.claude, "--allowedTools", "Bash"), Player(server, rig.codex)
    everything = {"room": "", "cwd": str(rig.project), "everything": True}

    server.api("pause", **everything).raise_for_status()
    for player in players:
        player.client.shell(f"touch {player.name}.txt")
        assert "press Resume on the board" in player.shown()
        player.rest(until=None)
    assert not list(rig.project.glob("*.txt"))
    server.api("resume", **everything, text="use main").raise_for_status()
    for player in players:
        assert "the human says: use main" in player.shown()
        player.join()

    for lead, worker in (players, reversed(players)):
        worker.rest()
        lead.call("send", text=f"Brief for {worker.name}", to=worker.name, wait=False)
        lead.rest()
        worker.is_woken_for(f"Brief for {worker.name}")
        assert "is kept" in worker.call("send", text=f"Report of {worker.name}", to=lead.name, wait=False)
        lead.is_woken_for("The turn cap is reached")
        assert "Turns: 1/1" in lead.call("history")
        lead.rest().prompt("go on")
        assert f"Report of {worker.name}" in lead.read()
