"""Claude Code, Codex and Gemini CLI finish two tasks together. They run headless, which is quickest."""

import pytest

from tests.support.clients import product
from tests.support.servers import git
from tests.support.tasks import claimed, listed
from tests.support.waiting import PATIENCE, wait_until


@pytest.mark.timeout(400)
def test_claude_leads_while_codex_and_gemini_each_do_a_task(rig):
    clients = claude, codex, gemini = [rig.client(name) for name in ("claude", "codex", "gemini")]
    api, notes = rig.project / "api.py", rig.project / "notes.md"
    api.write_text("LIMIT = None\n")
    notes.write_text("todo\n")
    git(rig.project, "add", "-A")
    git(rig.project, "commit", "-qm", "Start")
    server = product.start(rig)

    def call(client, tool, **arguments):
        """With no `room`, as the skill says."""
        client.mcp(product.SERVER, tool, me=client.name, **arguments)
        return client.shown().text

    def edit(client, *change):
        client.edit(*change)
        return client.shown().text

    runs = [client.headless("join the room") for client in clients]
    for client in clients:
        client.shown()
        assert f"You are {client.name}." in call(client, "history")

    call(claude, "task_add", title="Set the limit", brief="Make it 100.", to="codex", paths=["api.py", "port:8000"])
    call(claude, "task_add", title="Document it", to="gemini", paths=["notes.md"], after=["T1"])
    assert "Make it 100." in call(codex, "wait")
    assert "Claimed: api.py, port:8000" in call(codex, "task_update", task=1, action="take")
    assert "It waits for T1" in call(gemini, "wait")
    assert "claimed by codex" in edit(gemini, api, "None", "1")
    gemini.mcp(product.SERVER, "wait", timeout=300)
    wait_until(server.agent("gemini", rig.project).is_listening, "gemini to wait")

    edit(codex, api, "LIMIT = None", "LIMIT = 100")
    call(codex, "task_update", task=1, action="submit")
    assert "T1 is ready for review" in call(claude, "wait")
    assert "+LIMIT = 100" in call(claude, "changes", of="T1")
    assert "T2 is ready, and gemini is told" in call(claude, "task_update", task="T1", action="accept")

    # Gemini's work is reviewed by Codex.
    assert "T2 is ready" in gemini.shown().text
    assert "Claimed: notes.md" in call(gemini, "task_update", task=2, action="take")
    edit(gemini, notes, "todo", "The limit is 100.")
    call(gemini, "task_update", task="T2", action="submit", to="codex")
    assert "T2 is ready for review" in call(codex, "wait")
    assert "Accepted T2." in call(codex, "task_update", task="T2", action="accept")
    assert "codex accepted T2" in call(claude, "wait")

    assert "The exchange is closed" in call(claude, "send", text="DONE: the limit is 100", wait=False)
    for worker in (codex, gemini):
        assert "DONE: the limit is 100" in call(worker, "wait")
    for client in clients:
        client.say("Finished.")
    assert [run.wait(PATIENCE) for run in runs] == [0, 0, 0]
    assert (api.read_text(), notes.read_text()) == ("LIMIT = 100\n", "The limit is 100.\n")
    done = [(task["status"], task["owner"]) for task in listed(server, rig.project).values()]
    assert (done, claimed(server, rig.project)) == ([("done", "codex"), ("done", "gemini")], {})
