"""What counts as an agent's own change."""

import shutil
from types import SimpleNamespace

import pytest

from rooms.members import workplaces
from rooms.repositories.diffs.shadow import Gone
from tests.support.changes import add_worktree, commit, worker, write
from tests.support.servers import git
from tests.support.workplaces import changed, workplace


def test_a_commit_an_edit_and_an_untracked_file_are_all_shown(claude, ember):
    claude.join()
    commit(ember, {"src/a.py": "committed\n", ".gitignore": "*.log\n"})
    write(ember, {"src/b.py": "edited\n", "new.py": "new\n", "noise.log": "ignored\n"})

    assert changed("claude") == workplace("claude").changed_paths() == [".gitignore", "new.py", "src/a.py", "src/b.py"]


@pytest.mark.parametrize("is_launched", [True, False])
def test_the_base_is_the_branch_that_the_work_began_on(site, ember, is_launched):
    git(ember, "switch", "-qc", "dev")
    commit(ember, {f"far/{number}.py": "x\n" for number in range(500)})
    git(ember, "switch", "-q", "main")
    tree = add_worktree(ember, "ada", "dev")
    if is_launched:
        workplaces.set_base(tree, git(tree, "rev-parse", "HEAD").strip(), "dev")
    site.chat("codex", tree, "ada").join()
    commit(tree, {"src/a.py": "mine\n"})

    assert changed("ada") == ["src/a.py"]
    assert workplace("ada").base.branch == "dev"


@pytest.mark.parametrize("catching_up", [("merge", "-q", "--no-edit"), ("rebase", "-q")])
def test_work_that_was_merged_into_the_base_is_not_the_agents(site, ember, catching_up):
    (_, ada), (_, bob) = worker(site, ember, "ada"), worker(site, ember, "bob")
    commit(ada, {"ada.py": "a\n"})
    commit(bob, {"bob.py": "b\n"})

    git(ember, "merge", "-q", "bob")
    assert changed("ada") == ["ada.py"]
    git(ada, *catching_up, "main")
    assert changed("ada") == ["ada.py"]


def test_a_second_piece_of_work_leaves_out_the_first_and_what_was_merged_in(site, ember):
    _, ada = worker(site, ember, "ada")
    commit(ada, {"first.py": "1\n"})
    second = workplace("ada").from_now()
    commit(ada, {"second.py": "2\n"})
    commit(ember, {"theirs.py": "x\n"})
    git(ada, "merge", "-q", "--no-edit", "main")

    assert second.changed_paths() == ["second.py"]
    assert changed("ada") == ["first.py", "second.py"]


def test_a_pull_is_not_the_agents_work_and_a_push_does_not_hide_it(site, ember):
    git(ember.parent, "clone", "-q", "ember", "clone")
    clone = ember.parent / "clone"
    site.chat("claude", clone).join()
    commit(ember, {"theirs.py": "x\n"})
    git(clone, "pull", "-q")
    commit(clone, {"mine.py": "y\n"})
    assert changed("claude") == ["mine.py"]

    git(ember, "switch", "-q", "--detach")
    git(clone, "push", "-q")
    assert changed("claude") == ["mine.py"]


def test_a_branch_that_it_switches_to_is_not_its_work(claude, ember):
    commit(add_worktree(ember, "dev"), {"far.py": "x\n"})
    claude.join()
    git(ember, "switch", "-qc", "feature", "dev")
    commit(ember, {"mine.py": "y\n"})
    git(ember, "switch", "-qc", "renamed")

    assert changed("claude") == ["mine.py"]


def test_a_commit_from_before_the_chat_joined_counts_and_one_from_before_it_began_does_not(claude, ember):
    commit(ember, {"before.py": "x\n"})
    claude.prompt("Go")
    commit(ember, {"mine.py": "y\n"})
    claude.join()

    assert changed("claude") == ["mine.py"]


@pytest.mark.parametrize("inside", [None, ".claude/worktrees/side"])
@pytest.mark.parametrize("calls_from_there", [True, False])
def test_a_chat_that_moves_shows_its_worktree_and_then_that_it_is_gone(claude, ember, inside, calls_from_there):
    claude.join()
    write(ember, {"src/b.py": "the person's\n"})
    tree = add_worktree(ember, "side", folder=inside and ember / inside)
    claude.cwd = str(tree)
    claude.prompt("Go on")
    commit(tree, {"src/a.py": "mine\n"})
    if calls_from_there:
        claude.join()
    assert changed("claude") == ["src/a.py"]

    shutil.rmtree(tree)
    with pytest.raises(Gone, match="is gone"):
        changed("claude")
    claude.join()
    with pytest.raises(Gone, match="is gone"):
        changed("claude")


def test_a_worktree_inside_the_checkout_is_no_change_of_its(claude, ember):
    claude.join()
    add_worktree(ember, "side", folder=ember / "trees/side")

    assert changed("claude") == []


def test_the_next_chat_of_a_name_keeps_a_worktrees_base_and_not_the_main_checkouts(site, ember, claude):
    ada, tree = worker(site, ember, "ada")
    claude.join()
    for chat, folder in ((ada, tree), (claude, ember)):
        commit(folder, {f"{chat.name}.py": "x\n"})
        chat.end()
        site.chat("codex", folder, chat.name).join()

    assert (changed("ada"), changed("claude")) == (["ada.py"], [])


def test_a_repository_without_a_commit_shows_all_of_its_files(site, home):
    (fresh := home / "fresh").mkdir()
    git(fresh, "init", "-q")
    site.agent("ada", fresh).join()
    write(fresh, {"one.py": "1\n"})
    assert changed("ada") == ["one.py"]

    commit(fresh, {"two.py": "2\n"})
    assert changed("ada") == ["one.py", "two.py"]


def test_the_base_is_known_without_a_reflog(claude, ember):
    git(ember, "config", "core.logAllRefUpdates", "false")
    shutil.rmtree(ember / ".git/logs")
    claude.join()
    commit(ember, {"mine.py": "x\n"})

    assert changed("claude") == ["mine.py"]


def test_the_base_follows_a_repository_that_is_moved(site, claude, ember):
    claude.join()
    commit(ember, {"mine.py": "x\n"})
    claude.cwd = claude.room = str(ember.rename(ember.with_name("cinder")))
    claude.join()

    assert changed("claude") == ["mine.py"]


def test_a_task_shows_its_own_work_and_not_that_of_another_in_the_same_checkout(site, claude, codex, ember):
    ada = site.agent("ada", ember).join()
    codex.join()
    commit(ember, {"earlier.py": "x\n"})
    for owner, path in ((codex, "src/a.py"), (ada, "src/b.py")):
        claude.call("task_add", title="Edit", to=owner.name, paths=[path])
    assert "nobody has taken T1" in claude.refused("changes", me=None, of="T1")
    codex.call("task_update", task=1, action="take")
    ada.call("task_update", task=2, action="take")
    write(ember, {"src/a.py": "a\n", "src/b.py": "b\n", "new.py": "n\n"})

    heading, *rows = claude.call("changes", me=None, of="t1").partition("\ndiff --git")[0].splitlines()

    assert rows == ["added new.py (+1 -0)", "modified src/a.py (+1 -1)"]
    assert heading.endswith("without 1 of other work.")
    assert "+++ b/src/b.py" in site.cli("changes", "T2", cwd=ember).stdout


def test_another_machine_neither_reads_changes_nor_has_its_own_read(site, claude, ember):
    site.configure(public_url=site.url)
    token = site.cli("machines", "--issue", "devbox").stdout.strip()
    claude.join()
    far = site.agent("far")
    far.server = SimpleNamespace(url=site.url, headers=site.headers | {"authorization": f"Bearer {token}"})
    far.join()

    assert "only on the server's own machine" in far.refused("changes", me=None, of="claude")
    assert "the work is on devbox" in claude.refused("changes", me=None, of="far")
