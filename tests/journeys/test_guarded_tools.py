"""The other tools with which the real clients run a command."""

from tests.support.clients.product import SERVER, start
from tests.support.servers import git


def test_no_tool_of_a_real_client_runs_a_command_past_the_guard(rig):
    (rig.project / "src").mkdir(exist_ok=True)
    for name in ("claude", "codex"):
        (rig.project / "src" / f"{name}.txt").write_text("old\n")
    git(rig.project, "add", "-A")
    git(rig.project, "commit", "-qm", "Start")
    start(rig)
    rig.claude.headless("work", "--allowedTools", "Bash,Monitor")
    rig.codex.headless("work")
    for client in (rig.claude, rig.codex):
        client.shown()
        client.mcp(SERVER, "claim", me=client.name, room=str(rig.project), paths=[f"src/{client.name}.txt"])
        assert "Claimed" in client.shown().text

    rig.claude.call("Monitor", description="Edit", timeout_ms=1000, command="sed -i s/old/new/ src/codex.txt")
    assert "src/codex.txt is claimed by codex" in rig.claude.shown().text
    rig.codex.shell("sed -i s/old/new/ claude.txt", workdir=str(rig.project / "src"))
    assert "claude.txt is claimed by claude" in rig.codex.shown().text
    rig.codex.code('text(await tools.exec_command({cmd: "rm src/claude.txt"}))')
    assert "src/claude.txt is claimed by claude" in rig.codex.shown().text
    assert {(rig.project / "src" / name).read_text() for name in ("claude.txt", "codex.txt")} == {"old\n"}
