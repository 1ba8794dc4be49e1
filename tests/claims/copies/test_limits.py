"""What is kept, for how long, and what the holder hears when a file is not."""

import asyncio
import os
import stat

import pytest

from claims.copies import keeping, store, tree, versions
from tests.support.claims.copies import follow, listed, script, stored
from tests.support.claims.project import write
from tests.support.claims.shell import edit, news
from tests.support.servers import git


@pytest.fixture
def tidy(monkeypatch):
    monkeypatch.setattr(store, "GRACE_S", 0)
    return lambda: asyncio.run(versions.prune())


def test_one_change_in_a_large_folder_is_one_small_copy_however_many_claim_it(site, ember, a):
    write(ember, {f"src/many/{number}.py": f"{number}\n" for number in range(800)})
    git(ember, "add", "-A")
    git(ember, "commit", "-qm", "Many")
    a.write_text("changed\n")
    for number in range(10):
        chat = site.chat("codex", ember, f"codex{number}")
        chat.claim("src")
        chat.call("release")
    assert (stored(site), len(listed(site))) == ([b"changed\n"], 1)


def test_copies_are_for_the_user_alone(site, codex, a):
    a.write_text("changed\n")
    a.chmod(0o777)
    codex.claim("src")
    folder = site.home / "copies"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())] == [0o700, 0o600]


def test_odd_files_do_not_end_the_copying(site, codex, ember):
    (ember / ".gitignore").write_text("*.env\n")
    codex.claim("src")
    edit(codex, "src/local.env")
    script(codex, "rm src/b.py; mkfifo src/pipe; ln -s loop src/loop; git init -q src/inner; echo in > src/inner/c.py")
    edit(codex, "src/a.py")
    assert stored(site) == [b"by codex\n", b"in\n", b"loop", b"old\nby codex\n"]


def test_what_git_ignores_is_kept_only_if_that_is_what_was_claimed(site, codex, ember):
    files = {"src/dist/a.js": "built", "src/x.log": "logged", ".env": "secret", "notes/plan.md": "plan"}
    write(ember, files | {".gitignore": "dist/\n*.log\n.env\nnotes/\n"})
    codex.claim("src", ".env", "notes")
    script(codex, "echo again > src/dist/a.js; echo again > src/x.log; mkdir -p src/n/dist; echo new > src/n/dist/b")
    assert stored(site) == [b"plan", b"secret"]


def test_an_ignored_file_that_the_holder_edited_comes_back(claude, codex, ember):
    write(ember, {".git/info/exclude": "local/\n", "src/local/notes": ""})
    codex.claim("src")
    edit(codex, "src/local/notes")
    script(claude, "git clean -fdx")
    follow(news(codex), codex)
    assert (ember / "src/local/notes").read_text() == "by codex\n"


def test_a_worktree_inside_a_claimed_folder_is_not_part_of_it(site, codex, ember):
    git(ember, "worktree", "add", "-q", "src/side")
    (ember / "src/side/README.md").write_text("another's\n")
    codex.claim("src")
    assert stored(site) == []


def test_outside_a_repository_every_file_is_uncommitted(site, home):
    write(home, {"plain/notes/a.txt": "notes\n"})
    codex = site.chat("codex", home / "plain")
    codex.claim("notes")
    (home / "plain/notes/a.txt").unlink()
    follow(news(codex), codex)
    assert (home / "plain/notes/a.txt").read_text() == "notes\n"


def test_the_holder_is_told_once_of_a_file_that_is_too_large(site, codex):
    codex.claim("src")
    grow = f"head -c {store.MAX_FILE_BYTES + 1} /dev/zero >> src/big"
    assert "No copy is kept of src/big, because it is over 20 MiB" in script(codex, f"{grow}; echo work > src/c.py")
    assert script(codex, grow) == ""
    assert stored(site) == [b"work\n"]


def test_a_large_file_that_is_committed_is_no_news(codex, ember):
    (ember / "src/big").touch()
    os.truncate(ember / "src/big", store.MAX_FILE_BYTES + 1)
    git(ember, "add", "-A")
    git(ember, "commit", "-qm", "Big")
    codex.claim("src")
    assert codex.told == []


def test_the_holder_is_told_when_the_home_cannot_be_written_to(site, codex):
    (site.home / "copies").touch()
    try:
        codex.claim("src")
        told = edit(codex, "src/a.py") + news(codex)
        assert "No copy is kept of src/a.py, because the home cannot be written to" in told
    finally:
        (site.home / "copies").unlink()
    edit(codex, "src/a.py")
    assert len(stored(site)) == 1


@pytest.mark.parametrize(
    ("module", "limit", "said"),
    [(keeping, "MAX_KEPT_FILES", "over 3 uncommitted files"), (tree, "MAX_FILES", "src holds over 3 files")],
)
def test_the_holder_is_told_of_too_many_files(codex, ember, monkeypatch, module, limit, said):
    monkeypatch.setattr(module, limit, 3)
    write(ember, {f"src/{number}.py": f"{number}\n" for number in range(5)})
    codex.claim("src")
    assert said in "".join(codex.told)


def test_only_the_last_versions_stay_but_a_lost_one_is_not_pushed_out(site, codex, a, tidy):
    codex.claim("src")
    edit(codex, "src/a.py")
    a.unlink()
    for _ in range(versions.MAX_VERSIONS + 3):
        edit(codex, "src/a.py")
    news(codex)
    tidy()
    assert len(listed(site)) == len(stored(site)) == versions.MAX_VERSIONS + 1
    assert b"old\nby codex\n" in stored(site)


def test_old_copies_are_pruned(site, codex, tidy):
    codex.claim("src")
    edit(codex, "src/a.py")
    codex.call("release")
    site.advance(days=13)
    tidy()
    assert len(stored(site)) == 1
    site.advance(days=2)
    tidy()
    assert (stored(site), listed(site)) == ([], [])


def test_past_the_total_size_old_versions_make_room_and_claimed_files_stay(site, codex, monkeypatch, tidy):
    monkeypatch.setattr(versions, "MAX_TOTAL_BYTES", 80_000)
    monkeypatch.setattr(versions, "PRUNED_BYTES", 60_000)
    tidy()
    codex.claim("src")
    edit(codex, "src/a.py")
    for _ in range(9):
        assert script(codex, "head -c 15000 /dev/urandom > src/data") == ""
    assert sum(map(len, stored(site))) <= 80_000
    assert b"old\nby codex\n" in stored(site)
    assert "the copies have reached their limit" in script(codex, "head -c 90000 /dev/urandom > src/more")
