"""After an unclean stop, mail that may not have arrived is shown again, and marked."""

import json

from tests.support.faults.rig import query


def restart(server):
    server.kill()
    server.start()


def test_only_the_last_read_is_shown_again_and_only_once(server):
    lead, worker = server.agent("lead"), server.agent("worker").join()
    lead.send("earlier")
    worker.read()
    lead.send("on its way")
    worker.read()
    restart(server)
    restart(server)
    lead.send("new")
    mail = worker.read()
    assert mail.texts == ["on its way", "new"]
    assert ("[again]: on its way" in mail, "lead: new" in mail, "may be a repeat" in mail) == (True, True, True)
    assert worker.read().texts == []
    restart(server)
    assert worker.read().texts == []


def test_a_script_is_told_too(server):
    server.agent("lead").send("on its way", to="worker")
    waiting = ("wait", "--me", "worker", "--room", "ember", "--timeout", "0", "--json")
    assert json.loads(server.cli(*waiting).stdout)["messages"][0]["again"] is False
    restart(server)
    assert json.loads(server.cli(*waiting).stdout)["messages"][0]["again"] is True


def test_what_a_stop_hook_was_handing_over_is_shown_again(server, ember):
    codex = server.chat("codex", ember).join()
    server.agent("lead", ember).send("on its way")
    assert "on its way" in codex.stop()
    restart(server)
    assert "[again]: on its way" in codex.stop()


def test_nothing_is_repeated_after_a_clean_stop(server):
    server.agent("lead").send("read", to="worker")
    server.agent("worker").read()
    server.stop()
    assert server.start().agent("worker").read().texts == []


def test_nothing_is_repeated_that_is_known_to_have_arrived(probed, ember):
    hooked = probed.chat("claude", ember).join()
    replying, later, replaying = (probed.agent(name, ember).join() for name in ("replying", "later", "replaying"))
    sent = probed.agent("lead", ember).send("read")
    for agent in (hooked, replying, later, replaying):
        assert agent.read().texts == ["read"]
    replying.send("Yes", reply_to=sent.id)
    probed.jump(seconds=10)
    later.join()
    restart(probed)
    assert [agent.read().texts for agent in (hooked, replying, later)] == [[], [], []]
    assert replaying.read(after=sent.id).texts == []
    assert query(probed, "SELECT count(*) FROM rooms_delivery WHERE state = 'unconfirmed'") == [(0,)]
