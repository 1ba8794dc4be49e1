import pytest

CLIENTS = (".gemini", ".copilot", ".config/opencode")
EMPTY = (".gemini/policies", ".gemini/extensions", ".copilot/extensions", ".config/opencode/plugins", ".claude/skills")


@pytest.mark.parametrize("theirs", [(), EMPTY], ids=["none", "empty ones"])
def test_uninstall_leaves_the_folders_that_were_there_and_no_others(machine, theirs):
    def tree():
        return {path for path in machine.user.rglob("*") if not path.is_relative_to(machine.home)}

    for name in (*CLIENTS, *theirs):
        (machine.user / name).mkdir(parents=True)
    before = tree()
    machine.wire()
    machine.wire("--waking")
    machine.run("uninstall")
    assert tree() == before
