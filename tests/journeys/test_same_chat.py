"""The everyday keys of the real clients, and what each leaves of an agent."""

from tests.support.clients import product
from tests.support.clients.product import SERVER
from tests.support.faults.rig import query
from tests.support.waiting import wait_until
from tests.support.waking.players import Player


def holder(server, rig, client, *options):
    """A chat that has claimed a file without giving a name or a room, and a chat that wants the file too."""
    (rig.project / "a.txt").write_text("one\n")
    player = Player(server, client, *options)
    client.mcp(SERVER, "claim", paths=["a.txt"])
    assert f"You go by {client.name}@project." in player.shown()
    return player.rest(), server.chat("codex", rig.project, "rival").join()


def edits_its_file(player, old, new):
    file = player.client.rig.project / "a.txt"
    player.client.edit(file, old, new)
    player.shown()
    assert file.read_text() == f"{new}\n"


def was_ever_released(rival):
    return "[release]" in rival.call("history", claims=True)


def test_codex_keeps_its_claim_across_a_rewind_and_a_restart_of_its_daemon(rig):
    server = product.start(rig)
    codex, rival = holder(server, rig, rig.codex)
    codex.prompt("a wrong turn")
    codex.rest()

    def is_in_doubt():
        return query(server, "SELECT 1 FROM rooms_chat WHERE closing_at IS NOT NULL")

    # The server hears of the turn's end from a hook, which is still part of the turn: Esc would then only interrupt it.
    wait_until(lambda: "Worked for" in codex.terminal.screen().partition("a wrong turn")[2], "the turn to close")
    codex.terminal.press("Escape")
    codex.terminal.wait_for("esc again")
    codex.terminal.press("Escape")
    codex.terminal.wait_for("rewind")
    codex.terminal.press("Enter")
    wait_until(is_in_doubt, "the rewind's SessionEnd")
    codex.terminal.wait_for("Conversation reverted")
    codex.terminal.press("C-u")
    rival.send("Still there?", to="codex")
    assert "You have claimed: a.txt" in codex.shown()
    assert "Still there?" in codex.read()
    edits_its_file(codex, "one", "two")
    codex.rest()
    assert not was_ever_released(rival)

    [(thread,)] = query(server, "SELECT session_id FROM rooms_chat WHERE transcript != ''")
    seen = rival.attempt("read_chat", app="codex", chat=thread)
    assert "start" in seen
    assert "a wrong turn" not in seen

    rig.codex.daemon.terminate()
    rig.codex.daemon.wait()
    rig.codex.start_daemon()
    wait_until(lambda: not is_in_doubt(), "a look at the new daemon")
    assert "you are codex" in codex.prompt("after the restart")
    assert rival.try_edit("a.txt").refused
    codex.rest()

    codex.terminal.type("/fork")
    codex.terminal.wait_for("Use current Git worktree")
    codex.terminal.press("Enter")
    codex.terminal.wait_for("orked")
    assert "That was codex@project (which has claimed a.txt)" in codex.prompt("in the fork")
    [(fork,)] = query(server, f"SELECT session_id FROM rooms_chat WHERE transcript != '' AND session_id != '{thread}'")
    assert "after the restart" in rival.attempt("read_chat", app="codex", chat=fork)


def test_claude_keeps_its_claim_across_a_compaction_a_branch_and_a_move_to_the_background(rig):
    server = product.start(rig)
    claude, rival = holder(server, rig, rig.claude)

    def session():
        return query(server, "SELECT session_id FROM rooms_chat c JOIN rooms_agent a ON a.chat_id = c.id WHERE pid")

    claude.terminal.type("/compact")
    claude.terminal.wait_for("Compacted")
    told = claude.prompt("who are you?")
    assert "you are claude in the room project" in told
    assert "You have claimed: a.txt" in told
    claude.rest()

    first = session()
    claude.terminal.type("/branch")
    wait_until(lambda: session() not in (first, []), "the branch")
    claude.prompt("in the branch")
    claude.rest()

    second = session()
    claude.terminal.press("Left")
    wait_until(lambda: session() not in (second, []), "the move")
    claude.terminal.wait_for("moved to the background")
    claude.terminal.press("Escape")
    rival.send("Still there?", to="claude")
    claude.is_woken_for("Still there?")
    edits_its_file(claude, "one", "two")
    claude.rest()
    assert rival.try_edit("a.txt").refused
    assert not was_ever_released(rival)


def test_claude_gets_mail_once_after_a_long_wait_and_is_woken_after_slash_background(rig):
    rig.env["CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"] = "1500"
    server = product.start(rig)
    claude, rival = holder(server, rig, rig.claude)

    claude.prompt("listen")
    told = claude.call("wait", timeout=600)
    assert "you will be woken" in told
    while "This wait is over" not in told:
        rig.claude.say("Waiting.")
        told = claude.shown()
    claude.rest()
    rival.send("Only once", to="claude")
    assert "again" not in claude.is_woken_for("Only once")
    claude.rest()

    claude.terminal.type("/background")
    claude.terminal.wait_for("claude attach")  # tmux may scroll the first line away to say that the pane is dead.
    rival.send("Still there?", to="claude")
    claude.is_woken_for("Still there?")
    edits_its_file(claude, "one", "two")
    assert not was_ever_released(rival)
