"""Claude Code's handlers for Windows need no shell, so the real client can run them on any system."""

from bridge.clients.claude import installing
from bridge.hooks import program
from rooms.home import command_lines
from rooms.home.config import config
from tests.support.clients import product
from tests.support.installing.machine import edit_json
from tests.support.waking.players import Player


def test_claude_is_guarded_and_woken_and_a_missing_program_blocks_nothing(rig, monkeypatch):
    server, theirs, python = product.start(rig), rig.project / "theirs.txt", rig.home / "Zoë's $python"
    python.symlink_to(program.PYTHON)
    monkeypatch.setattr(program, "PYTHON", str(python))
    monkeypatch.setattr(command_lines, "ON_WINDOWS", True)
    config.cache_clear()
    edit_json(rig.claude.settings, lambda found: found.update(hooks=installing.handlers()))
    peer = server.agent("peer", rig.project).join()
    peer.claim(theirs)

    claude = Player(server, rig.claude, "--permission-mode", "bypassPermissions").join().rest()
    assert claude.wake_route() == "rewake"
    peer.send("Your turn", to="claude")
    claude.is_woken_for("Your turn")
    rig.claude.shell("echo one >> theirs.txt")
    assert "claimed by peer" in claude.shown()

    for missing in (server.home / "hook.py", python):
        missing.unlink()
        rig.claude.shell("echo two >> theirs.txt")
        claude.shown()
    assert theirs.read_text() == "two\ntwo\n"
