"""The real Claude Code leads the real Codex through tasks, with the test playing their models."""

import psutil

from tests.support.clients import product
from tests.support.tasks import listed
from tests.support.waking.players import Player, notice


def test_claude_leads_codex_and_hands_a_killed_workers_task_to_it(rig):
    server = product.start(rig)
    api, notes = rig.project / "api.py", rig.project / "notes.md"
    api.write_text("LIMIT = None\n")
    notes.write_text("todo\n")
    rig.run("git", "add", "-A")
    rig.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Start")
    codex = Player(server, rig.codex).join().rest()
    claude = Player(server, rig.claude).join()

    def is_woken(player):
        assert player.shown().count(notice(player.name)) == 1
        return player.read()

    # The idle worker is woken once, with the brief.
    added = claude.call("task_add", title="Set the limit", brief="Make it 100.", to="codex", paths=["api.py"])
    assert "Added T1" in added
    claude.rest()
    assert "T1 is yours: Set the limit\n  Make it 100." in is_woken(codex)
    assert "Claimed: api.py" in codex.call("task_update", task=1, action="take")
    rig.codex.edit(api, "LIMIT = None", "LIMIT = 10")
    codex.shown()
    assert "Submitted T1 to claude" in codex.call("task_update", task="T1", action="submit", note="It is set")
    codex.rest()

    assert "T1 is ready for review" in is_woken(claude)
    rig.claude.edit(api, "LIMIT = 10", "LIMIT = 100")
    assert "api.py is claimed by codex" in claude.shown()
    assert "Returned T1" in claude.call("task_update", task="T1", action="return", note="api.py:1 lacks a zero")
    claude.rest()
    assert "api.py:1 lacks a zero" in is_woken(codex)
    rig.codex.edit(api, "LIMIT = 10", "LIMIT = 100")
    codex.shown()
    codex.call("task_update", task="T1", action="submit")
    codex.rest()
    is_woken(claude)
    assert "Accepted T1." in claude.call("task_update", task=1, action="accept")
    assert "Free now: api.py" in claude.call("wait")
    assert "Accepted T1" in is_woken(codex)
    codex.rest()

    # A second Claude Code is killed in the middle of its task.
    claude.call("task_add", title="Write the notes", brief="One line.", paths=["notes.md"])
    claude.rest()
    worker = rig.claude.headless("work")
    rig.claude.shown()
    for arguments in ({"action": "take"}, {"action": "note", "note": "The heading is in"}):
        rig.claude.mcp(product.SERVER, "task_update", me="doomed", room=claude.room, task="T2", **arguments)
        rig.claude.shown()
    rig.claude.edit(notes, "todo", "# Limits")
    rig.claude.shown()
    for process in (*psutil.Process(worker.pid).children(recursive=True), worker):
        process.kill()
    worker.wait()

    assert is_woken(claude).count("doomed has died, so T2 is open again") == 1
    claude.call("task_update", task="T2", action="assign", to="codex")
    claude.rest()
    is_woken(codex)
    pack = codex.call("task_update", task="T2", action="take")
    assert all(part in pack for part in ("One line.", "doomed noted: The heading is in", "Changed so far: notes.md"))
    rig.codex.edit(notes, "# Limits", "# Limits: 100")
    codex.shown()
    codex.call("task_update", task="T2", action="submit")
    is_woken(claude)
    assert "Accepted T2." in claude.call("task_update", task="T2", action="accept")

    assert (api.read_text(), notes.read_text()) == ("LIMIT = 100\n", "# Limits: 100\n")
    assert [(task["status"], task["owner"]) for task in listed(server, rig.project).values()] == [("done", "codex")] * 2
