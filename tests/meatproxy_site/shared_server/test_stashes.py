from tests.meatproxy_site.shared_server.test_machines import team, wired  # noqa: F401
from tests.support.claims.shell import bash
from tests.support.servers import git


def test_a_stash_made_on_another_machine_is_its_agents(wired):  # noqa: F811
    maker, other = wired.chat("codex"), wired.chat("claude")
    maker.join()
    (wired.remote.clone / "src/a.py").write_text("new\n")
    use = bash("git stash")
    assert not maker.hook("PreToolUse", **use).refused
    git(wired.remote.clone, "stash")
    maker.hook("PostToolUse", **use)
    maker.hook("Interrupt")
    assert "which codex made" in other.try_command("git stash drop")
    assert not maker.try_command("git stash drop").refused
