"""Conflicts that are known before anyone merges, and the commands that merge."""

import subprocess

import pytest

from tests.support.changes import commit, worker, write
from tests.support.servers import git
from tests.support.workplaces import workplace

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.mark.parametrize("save", [commit, write])
def test_two_workers_conflict_only_where_a_merge_would(site, ember, save):
    commit(ember, {"long.txt": LINES})
    (_, ada), (_, bob), (_, cy) = (worker(site, ember, name) for name in ("ada", "bob", "cy"))
    save(
        ada, {"src/a.py": "ada\n", "new.py": "ada\n", "same.py": "x\n", "long.txt": f"top\n{LINES}", "src/b.py": "b\n"}
    )
    (bob / "src/b.py").unlink()
    save(bob, {"src/a.py": "bob\n", "new.py": "bob\n", "same.py": "x\n", "long.txt": f"{LINES}end\n"})
    save(cy, {"README.md": "cy\n"})
    files = sorted((ember / ".git").rglob("*"))

    found = workplace("ada").conflicts([bob, cy])

    assert found == ([], {bob: ["new.py", "src/a.py", "src/b.py"], cy: []})
    assert sorted((ember / ".git").rglob("*")) == files


def test_a_conflict_with_the_base_branch_is_known(site, ember):
    _, ada = worker(site, ember, "ada")
    write(ada, {"src/a.py": "ada\n"})
    commit(ember, {"src/a.py": "main\n"})

    assert workplace("ada").conflicts([]).with_base == ["src/a.py"]


@pytest.mark.parametrize("save", [commit, write])
@pytest.mark.parametrize("away", ["nobody", "the worker", "the person"])
def test_the_commands_merge_all_of_the_work_and_then_there_are_none(site, ember, save, away):
    git(ember, "config", "user.name", "Test")
    git(ember, "config", "user.email", "test@example.invalid")
    _, ada = worker(site, ember, "ada")
    if away != "nobody":
        git(*((ada, "switch", "-q", "--detach") if away == "the worker" else (ember, "switch", "-qc", "other")))
    save(ada, {"new.py": "ada\n"})

    commands = workplace("ada").merge_commands("It's $(touch pwned)")
    assert not (ember / "new.py").exists()
    subprocess.run(" && ".join(commands), shell=True, check=True, cwd=ember, capture_output=True)

    assert git(ember, "show", "main:new.py") == "ada\n"
    assert not (ember / "pwned").exists()
    assert workplace("ada").merge_commands("Again") == []
