import os
import re
import shlex
import stat

import pytest

from tests.support.claims.copies import follow, listed, restore, script
from tests.support.claims.shell import edit, news
from tests.support.servers import git

WORK = "old\nby codex\n"


@pytest.fixture
def lost(claude, codex, a):
    claude.join()
    codex.claim("src")
    edit(codex, "src/a.py")
    script(claude, "echo spoiled > src/a.py")
    return news(codex)


def test_a_restore_keeps_what_it_replaces_and_says_how_to_undo_it(lost, site, codex, ember, a):
    said = restore(site, ember / "src", "a.py", chat=codex).stdout
    assert said.startswith("Restored a.py from copy")
    assert a.read_text() == WORK
    restore(site, ember, *re.search(r"To undo: meat-proxy restore (.*)", said)[1].split(), chat=codex)
    assert (a.read_text(), news(codex)) == ("spoiled\n", "")


def test_restoring_twice_changes_nothing_more(lost, site, codex, ember, a):
    follow(lost, codex)
    assert "is already as" in follow(lost, codex)
    assert a.read_text() == WORK


def test_the_list_shows_each_version_and_changes_nothing(lost, site, ember, a):
    rows = restore(site, ember, "--list").stdout.splitlines()
    assert rows[0].split() == ["COPY", "AGE", "BYTES", "PATH", "WHAT"]
    assert rows[1].endswith("src/a.py  by something other than codex")
    assert rows[2].endswith("src/a.py  as codex left it, then lost")
    assert restore(site, ember, "--list", "README.md").stdout == "No copy is kept.\n"
    assert a.read_text() == "spoiled\n"


def test_another_agent_may_not_restore_over_a_claim(lost, site, claude, ember, a):
    for arguments in (["src/a.py"], ["src"], ["--copy", str(listed(site)[-1]["copy"])], ["--me", "codex", "src"]):
        done = restore(site, ember, *arguments, chat=claude)
        assert (done.returncode, "src is claimed by codex" in done.stdout) == (1, True)
    assert a.read_text() == "spoiled\n"


def test_the_person_may_and_the_holder_is_told(lost, site, codex, ember, a):
    assert restore(site, ember, "src/a.py").returncode == 0
    assert a.read_text() == WORK
    assert "A kept copy of src/a.py was restored" in news(codex)


@pytest.mark.parametrize("named", ["src/a.py", "src", "."])
def test_a_copy_outlives_its_claim_and_its_holder(site, claude, codex, ember, a, named):
    codex.claim("src")
    edit(codex, "src/a.py")
    codex.end()
    git(ember, "reset", "--hard")
    assert restore(site, ember, named, chat=claude).returncode == 0
    assert a.read_text() == WORK


def test_a_folder_stands_only_for_what_was_lost(lost, site, codex, ember, a):
    script(codex, "echo scratch > src/c.py")
    script(codex, "rm src/c.py")
    restore(site, ember, "src", chat=codex)
    assert (a.read_text(), (ember / "src/c.py").exists()) == (WORK, False)


def test_the_holder_can_take_back_its_own_revert(site, codex, ember, a):
    codex.claim("src")
    edit(codex, "src/a.py")
    script(codex, "git checkout .")
    restore(site, ember, "src/a.py", chat=codex)
    assert a.read_text() == WORK


def test_modes_links_and_bytes_come_back(claude, codex, ember):
    tool, link, data = ember / "src/tool", ember / "src/link", b"\xef\xbb\xbf\0\xff\r\n"
    tool.write_bytes(data)
    tool.chmod(0o550)
    link.symlink_to("../nowhere")
    codex.claim("src")
    script(claude, "git clean -fd")
    follow(news(codex), codex)
    assert (tool.read_bytes(), stat.S_IMODE(tool.stat().st_mode)) == (data, 0o550)
    assert str(link.readlink()) == "../nowhere"
    assert sorted(file.name for file in (ember / "src").iterdir()) == ["a.py", "b.py", "link", "tool"]


@pytest.mark.parametrize(
    "name", ["it's $(a) *.py", "-rf", " spaced ", "cafe\u0301%41", "two\nlines\x1b[2J", os.fsdecode(b"\xff"), "n" * 255]
)
def test_an_odd_name_comes_back_by_the_notice_and_by_its_path(site, codex, ember, name):
    codex.claim("src")
    script(codex, f"echo work > {shlex.quote(f'src/{name}')}")
    (file := ember / "src" / name).unlink()
    follow(news(codex), codex)
    assert file.read_text() == "work\n"
    file.unlink()
    assert "\x1b" not in restore(site, ember, "--list").stdout
    assert restore(site, ember / "src", "--", name).returncode == 0
    assert file.read_text() == "work\n"


@pytest.mark.parametrize(
    ("harm", "why"),
    [
        ("rm src/a.py; mkdir src/a.py; echo theirs > src/a.py/kept", "a folder or a device has its name"),
        ("rm -r src; mkdir other; echo theirs > other/a.py; ln -s other src", "a folder above it has become a link"),
        ("head -c 21000000 /dev/zero > src/a.py", "it is over 20 MiB"),
    ],
)
def test_what_could_not_be_kept_is_never_replaced(site, claude, codex, ember, harm, why):
    codex.claim("src")
    edit(codex, "src/a.py")
    script(claude, harm)
    before = git(ember, "status", "--porcelain", "-uall")
    done = restore(site, ember, "--copy", str(min(copy["copy"] for copy in listed(site))))
    assert (done.returncode, why in done.stdout) == (1, True)
    assert git(ember, "status", "--porcelain", "-uall") == before


def test_a_damaged_copy_is_not_restored(lost, site, ember, a):
    for file in (site.home / "copies").iterdir():
        file.write_text("bit rot")
    assert "or damaged" in restore(site, ember, "src/a.py").stdout
    assert a.read_text() == "spoiled\n"


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ([], "name a file or a folder"),
        ([""], "a path is empty"),
        (["README.md"], "no copy of README.md is kept"),
        (["--copy", "9" * 30], "there is no copy"),
    ],
)
def test_a_restore_of_nothing_says_so(lost, site, ember, arguments, why):
    done = restore(site, ember, *arguments)
    assert (done.returncode, why in done.stderr) == (1, True)
