"""The real Claude Code and Codex, with scripted models."""

from tests.clients.product import SERVER, start
from tests.servers import git


def test_each_client_is_denied_sed_and_a_hard_reset_and_a_script_is_reported(rig):
    for name in ("claude", "codex"):
        (rig.project / f"{name}.txt").write_text("old\n")
        (rig.project / f"spoil-{name}.sh").write_text(f"echo spoiled >> {name}.txt\n")
    git(rig.project, "add", "-A")
    git(rig.project, "commit", "-qm", "Start")
    start(rig)
    rig.claude.headless("work", "--allowedTools", "Bash")
    rig.codex.headless("work")
    for client in (rig.claude, rig.codex):
        client.shown()
        client.mcp(SERVER, "claim", me=client.name, room=str(rig.project), paths=[f"{client.name}.txt"])
        assert "Claimed" in client.shown().text
        client.shell(f"sed -i s/old/mine/ {client.name}.txt")
        client.shown()

    for client, holder in ((rig.claude, "codex"), (rig.codex, "claude")):
        client.shell(f"sed -i s/mine/theirs/ {holder}.txt")
        assert f"{holder}.txt is claimed by {holder}" in client.shown().text
        client.shell("git reset --hard")
        assert f"would discard another agent's uncommitted work in {holder}.txt" in client.shown().text
        client.shell(f"cat {holder}.txt")
        assert "mine" in client.shown().text
    assert [(rig.project / name).read_text() for name in ("claude.txt", "codex.txt")] == ["mine\n", "mine\n"]

    for client, holder in ((rig.codex, "claude"), (rig.claude, "codex")):
        client.shell(f"sh spoil-{holder}.sh")
        assert f"that call may have changed {holder}.txt" in client.shown().text
    rig.codex.shell("true")
    assert "claude may have changed codex.txt, which you have claimed" in rig.codex.shown().text
