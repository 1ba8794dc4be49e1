"""The real Claude Code and Codex, with scripted models."""

import re

from tests.support.clients.product import SERVER, start
from tests.support.faults.rig import query
from tests.support.waiting import wait_until


def test_the_real_clients_are_seen_at_work_for_as_long_as_a_command_runs(rig):
    server, waiting = start(rig, hook_wait=0), "while [ ! -e done ]; do sleep 0.1; done"

    def at_work():
        return {client for (client,) in query(server, "SELECT client FROM rooms_chat WHERE running_calls != '[]'")}

    rig.claude.tui("work", "--allowedTools", "Bash")
    rig.codex.headless("work")
    for client in (rig.claude, rig.codex):
        client.shown()
        client.mcp(SERVER, "claim", me=client.name, room=str(rig.project), paths=[f"{client.name}.txt"])
        client.shown()
    assert at_work() == set()
    rig.codex.shell(waiting, yield_time_ms=300)
    session = int(re.search(r"session ID (\d+)", rig.codex.shown().text)[1])
    rig.claude.call("Bash", command=waiting, run_in_background=True)
    rig.claude.shown()
    rig.claude.say("It is running.")
    wait_until(lambda: query(server, "SELECT 1 FROM rooms_chat WHERE client = 'claude' AND NOT busy"), "the Stop")
    assert at_work() == {"claude", "codex"}

    (rig.project / "done").touch()
    rig.codex.call("write_stdin", session_id=session, chars="")
    rig.codex.shown()
    rig.claude.shown()
    rig.claude.say("It passed.")
    wait_until(lambda: not at_work(), "the work to end")
