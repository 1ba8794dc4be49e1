"""Two spellings are one file exactly where the volume says so: on real NTFS, and on a stand-in for APFS."""

import json
import sys

import pytest

from claims import paths
from meatproxy_site.mcp.evidence import stated
from rooms.members.callers import Caller
from rooms.repositories import locators, windows_paths
from tests.support.claims import volumes
from tests.support.claims.copies import follow, listed, script
from tests.support.claims.project import write
from tests.support.claims.shell import edit, news
from tests.support.servers import git, new_repository

COMPOSED, DECOMPOSED = "caf\u00e9.md", "cafe\u0301.md"
any_case = pytest.mark.parametrize("volume", ["ntfs", "apfs"], indirect=True)
on_a_mac = pytest.mark.parametrize("volume", ["apfs"], indirect=True)


@pytest.fixture
def volume(request, home):
    if sys.platform != "linux":
        pytest.skip("the volumes are mounted with Linux's FUSE")
    if request.param == "ext4":
        yield home
        return
    with volumes.ntfs(home) if request.param == "ntfs" else volumes.like_apfs(home, request.param == "apfs") as mount:
        yield mount


@pytest.fixture
def ember(volume):
    return new_repository(volume / "ember")


@pytest.mark.parametrize(
    ("volume", "case", "forms"),
    [("ext4", False, False), ("ntfs", True, False), ("apfs", True, True), ("case-sensitive apfs", False, True)],
    indirect=["volume"],
)
def test_the_volume_decides_which_spellings_are_one_file(claude, codex, ember, case, forms):
    write(ember, {COMPOSED: ""})
    codex.claim("src/a.py", "src/New.py", "Docs", COMPOSED, "\u00fcber.md")
    in_other_case = ["SRC/A.PY", "src/new.py", "docs/x.md", "CAF\u00c9.md"]
    for path, is_same in dict.fromkeys(in_other_case, case).items() | {(DECOMPOSED, forms), ("u\u0308ber.md", forms)}:
        assert claude.try_edit(path).refused == is_same, path
        assert claude.try_command(f"echo x > {path}").refused == is_same, path
    for path, is_same in [("src/new.py", case), ("docs/x.md", case), ("u\u0308ber.md", forms)]:
        assert claude.attempt("claim", me="claude", room=str(ember), paths=[path]).refused == is_same, path
    assert ("no such claim" not in codex.call("release", paths=["src/NEW.py"])) == case


@any_case
def test_commands_and_git_are_followed_in_any_case(claude, codex, ember):
    codex.claim("src/A.py", "src/New.py")
    write(ember, {"src/a.py": "work\n", "src/new.py": "work\n"})
    denied = ["rm -r SRC", "cd SRC && rm *.py", "find SRC -name a.py -delete", "git reset --hard", "git clean -f"]
    denied += ["cd ../EMBER/Src && git checkout .", "git add -A"]
    assert [command for command in denied if not claude.try_command(command).refused] == []
    assert not claude.try_command("cat SRC/A.PY > SRC/B.PY && git add src/b.py").refused


@on_a_mac
def test_work_is_found_where_git_spells_it_otherwise_than_the_disk(claude, codex, ember):
    git(ember, "mv", "src/a.py", "moved")
    git(ember, "mv", "moved", "src/A.py")
    git(ember, "commit", "-qm", "Capitalize")
    (ember / "src/A.py").unlink()
    write(ember, {"src/a.py": "work\n"})
    codex.claim("src/a.py")
    assert claude.try_command("git stash").refused


@any_case
def test_a_checkout_is_one_room_however_its_path_is_spelled(site, codex, ember):
    other = site.chat("claude", ember.with_name("EMBER"))
    codex.join()
    other.send("Hello")
    assert codex.read().texts == ["Hello"]
    assert other.claim("SRC/b.py") == "Claimed for 20 minutes: src/b.py."
    assert "src/b.py is claimed by claude" in codex.try_edit("src/b.py")


@any_case
def test_a_file_has_one_line_of_copies_however_it_is_spelled(site, claude, codex, ember):
    claude.join()
    codex.claim("src/New.py")
    edit(codex, "src/new.py")
    script(claude, "rm SRC/NEW.PY")
    told = news(codex)
    assert (told.count("meat-proxy restore"), len(listed(site))) == (1, 1)
    follow(told, codex)
    assert (ember / "src/new.py").read_text() == "by codex\n"


@on_a_mac
def test_whoever_was_denied_another_spelling_hears_when_it_is_free(claude, codex):
    claude.join()
    codex.claim("src/New.py")
    assert claude.try_edit("src/new.py").refused
    codex.claim("README.md")
    assert "Free now" not in claude.read()
    codex.call("release")
    assert "Free now: src/new.py" in claude.call("wait", timeout=10)


@pytest.mark.parametrize(("volume", "is_same"), [("ext4", False), ("apfs", True)], indirect=["volume"])
def test_another_machine_tells_the_server_how_its_volume_compares(ember, is_same):
    sent = json.loads(json.dumps(locators.locate_for_server({"paths": ["New.py"]}, str(ember))))
    locator = stated({"located": sent}, "laptop").locator
    one, other = (paths.locate(ember / name, Caller(None, locator=locator)) for name in ("New.py", "new.py"))
    assert (one.machine, one.overlaps(other)) == ("laptop", is_same)


@pytest.mark.parametrize(
    "written",
    [
        *["/c/code/a.py", "/C/code/a.py", "/cygdrive/c/code/a.py", "/mnt/c/code/a.py", "/C:/code/a.py"],
        *[r"\\?\C:\code\a.py", r"\\.\C:\code\a.py", "//?/C:/code/a.py", r"\??\C:\code\a.py"],
        *[r"\\localhost\c$\code\a.py", r"\\?\UNC\localhost\C$\code\a.py"],
        *[r"C:\code\a.py.", r"C:\code.\a.py . ", r"C:\code\a.py::$DATA", r"C:\code::$INDEX_ALLOCATION\a.py::$data"],
    ],
)
def test_windows_has_many_ways_to_write_one_path(written):
    assert windows_paths.plain(written) == "C:/code/a.py"


def test_what_only_looks_like_one_of_them_is_left_alone():
    kept = ["../a.py", "./src/...", "/code/a.py", "c/a.py", "//host/c/a.py", "a.py:notes", "//./pipe/a", "C:/"]
    assert list(map(windows_paths.plain, kept)) == kept
    assert windows_paths.plain(r"\\?\UNC\host\share\a.py") == "//host/share/a.py"
