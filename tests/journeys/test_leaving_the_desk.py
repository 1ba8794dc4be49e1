"""The real terminals stop at a prompt, an alert goes out, and the need's command leads to the right pane."""

import json
import shlex
from contextlib import closing

import pexpect

from tests.support.clients import product
from tests.support.receiver import Receiver
from tests.support.servers import MEAT_PROXY
from tests.support.waiting import PATIENCE
from tests.support.waking.players import Player


def test_an_alert_comes_and_the_need_leads_to_the_pane(rig):
    receiver = rig.enter_context(Receiver())
    server = product.start(rig, alerts=receiver.url, alert_after=1)
    claude = Player(server, rig.claude, "--permission-mode", "default").join()
    codex = Player(server, rig.codex, "-a", "on-request").join()

    rig.claude.shell("touch private-name")
    assert receiver.wait_for(1) == [["claude in project is waiting for approval [approval]"]]
    rig.codex.shell("touch private-name", sandbox_permissions="require_escalated", justification="x")
    assert receiver.wait_for(2)[1] == ["codex in project is waiting for approval [approval]"]
    assert "private-name" not in json.dumps(receiver.taken)

    needs = json.loads(rig.run(*MEAT_PROXY, "needs", "--json"))["needs"]
    for need, player in zip(needs, (claude, codex), strict=True):
        assert (need["folder"], need["pane"]) == (str(rig.project), "%0")
        program, *arguments = shlex.split(need["command"])
        assert player.terminal.socket in arguments
        with closing(pexpect.spawn(program, arguments, env=rig.env | {"TERM": "xterm"}, timeout=PATIENCE)) as person:
            person.expect_exact("private-name")
