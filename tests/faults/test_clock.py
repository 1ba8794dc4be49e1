"""The wall clock jumps, as after sleep or a correction, while the timers of parked calls run on."""

from tests.support.faults.rig import Probed


def test_after_a_night_asleep_a_parked_wait_still_hears_and_nothing_stale_is_in_the_way(probed, ember):
    lead, worker, away = (probed.agent(name, ember).join() for name in ("lead", "worker", "away"))
    away.claim("src/a.py")
    lead.send("kept", to="away")
    lead.send("stale", to="away", expires_s=60)
    parked = worker.park(timeout=600)

    probed.jump(hours=9)

    lead.send("good morning")
    assert parked.result(30).texts == ["good morning"]
    lead.claim("src/a.py")
    assert away.read().texts == ["kept", "good morning", "Your claim on src/a.py expired. Claim it again to go on."]


def test_a_clock_set_back_keeps_the_order_and_stretches_no_limit_or_lease(home, ember):
    with Probed(home / ".meat-proxy", max_per_hour=3) as server:
        lead, worker = (server.agent(name, ember).join() for name in ("lead", "worker"))
        worker.claim("src/a.py", minutes=20)
        for text in ("one", "two", "three"):
            lead.send(text)
        parked = lead.park(timeout=600)

        server.jump(days=-1)

        worker.send("four")
        assert parked.result(30).texts == ["four"]
        lead.send("five")
        assert worker.read().texts == ["one", "two", "three", "five"]
        assert "for 20m more" in lead.refused("claim", paths=["src/a.py"])
        server.jump(minutes=21)
        lead.claim("src/a.py")
