"""The real terminals at a permission prompt, after Esc, at a limit and killed. Each is seen within five seconds."""

import time

import psutil
import pytest

from bridge.clients.claude import sessions
from bridge.clients.codex import processes
from tests.support.clients import product
from tests.support.troubles import entry_of, kind_of, wait_for_trouble
from tests.support.waiting import wait_until
from tests.support.waking.players import Player

SEEN_WITHIN_S = 5
# Long enough to be seen and written to, even on a loaded machine.
LIMIT_S = 10


class Scene:
    def __init__(self, rig, client, *options):
        self.server = product.start(rig, max_turns=0)
        self.worker = Player(self.server, client, *options, name="worker").join()
        self.lead = self.server.agent("lead", rig.project).join()
        self.lead.send("Build it", to="worker")
        self.worker.read()

    def lead_is_told(self, words, kind, cause):
        """The lead is parked on the worker when `cause` happens."""
        waiting = self.lead.park(sender="worker", timeout=60)
        cause()
        assert words in waiting.result(SEEN_WITHIN_S)
        assert kind_of(self.server, "worker") == kind
        assert "No new messages" in self.lead.read()

    def ask_for(self, command, on_screen, **options):
        def ask():
            self.worker.client.shell(command, **options)
            self.worker.terminal.wait_for(on_screen)

        self.lead_is_told("worker is waiting for approval", "approval", ask)


def kill(pid):
    psutil.Process(pid).kill()


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_each_stop_is_seen_and_told_to_the_lead(rig, name):
    client = getattr(rig, name)
    if name == "claude":
        client.subscribe()
        options, asking = ("--permission-mode", "default"), {"on_screen": "Do you want to proceed?"}
    else:
        options = ("-a", "on-request")
        asking = {
            "on_screen": "Would you like to run",
            "sandbox_permissions": "require_escalated",
            "justification": "x",
        }
    scene = Scene(rig, client, *options)
    server, worker, lead = scene.server, scene.worker, scene.lead

    # No hook says that it was allowed until the command has ended.
    scene.ask_for("touch begun; until [ -e go ]; do sleep 0.1; done", **asking)
    worker.terminal.press("Enter")
    wait_until((rig.project / "begun").exists, "the command to begin")
    wait_for_trouble(server, "worker", None, SEEN_WITHIN_S)
    (rig.project / "go").touch()
    worker.shown()

    scene.ask_for("touch refused", **asking)
    scene.lead_is_told("The human interrupted worker", None, lambda: worker.terminal.press("Escape"))
    assert entry_of(server, "worker")["state"] == "idle"
    assert not (rig.project / "refused").exists()

    lead.send("Try another way", to="worker")
    worker.shown()
    reset = int(time.time()) + LIMIT_S
    scene.lead_is_told("worker has hit its usage limit, which resets in", "limit", lambda: client.hit_limit(reset))
    lead.send("After the reset", to="worker")
    assert "2 new messages" in worker.shown()
    assert client.history[-1].at >= reset
    assert "After the reset" in worker.read()
    assert kind_of(server, "worker") is None

    [pid] = [each.pid for each in sessions.live_sessions() or processes.running() if name == "claude" or each.is_window]
    scene.lead_is_told("worker has died", "died", lambda: kill(pid))


def test_codex_has_died_with_its_app_server_but_not_with_a_window_that_quits(rig):
    scene = Scene(rig, rig.codex)
    scene.worker.rest()
    quitter = Player(scene.server, rig.codex, name="quitter").rest(until=None)
    running = processes.running()
    [server] = [each for each in running if each.is_server]
    quitter.terminal.type("/quit")
    wait_until(lambda: processes.count_windows() == 1, "the second window to close")
    assert all(each.scratch and not each.was_killed() for each in running if each.is_window)

    scene.lead_is_told("worker has died", "died", lambda: kill(server.pid))
    assert "app-server was killed" in entry_of(scene.server, "worker")["trouble"]["detail"]
