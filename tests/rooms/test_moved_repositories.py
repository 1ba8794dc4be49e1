"""A room follows its repository, and no other repository gets it."""

import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from rooms.members import sightings
from rooms.models import Room
from tests.support.servers import git, new_repository


@pytest.fixture
def lead(site, ember):
    agent = site.agent("lead", ember)
    agent.send("ours")
    return agent


def said_in(site, folder):
    return site.agent("visitor", folder).call("history").texts


def clone(source, target):
    git(source, "clone", "-q", source, target)
    return target


def fresh(source, target):
    return new_repository(target)


def test_a_moved_repository_keeps_its_room_and_claims(site, claude, lead, ember, home):
    lead.claim("src/a.py")
    moved = ember.rename(home / "renamed")
    assert site.agent("reader", moved / "src").call("history", me=None).texts[0] == "ours"
    codex = site.chat("codex", moved)
    assert codex.read().texts == ["ours"]
    assert "claimed by lead" in codex.try_edit("src/a.py")
    assert list(Room.objects.values_list("label", "folder")) == [("ember", str(moved))]

    for room, path in ((ember, "src/b.py"), ("ember", "README.md")):
        claude.claim(path, room=str(room))
        assert "claimed by claude" in codex.try_edit(path), "a chat still names the folder that it began in"


def test_the_old_path_of_a_nested_repository_does_not_fall_to_the_outer_one(site, lead, ember, home):
    git(ember.parent, "init", "-q")
    assert [said_in(site, folder) for folder in (ember.rename(home / "renamed"), ember)] == [["ours"]] * 2


def test_a_worktree_stays_in_the_room_while_its_main_checkout_moves(site, lead, ember, home):
    git(ember, "worktree", "add", "-q", home / "side")
    moved = ember.rename(home / "renamed")
    assert [said_in(site, folder) for folder in (home / "side", moved, home / "side")] == [["ours"]] * 3


@pytest.mark.parametrize("newcomer_first", [True, False])
@pytest.mark.parametrize("make", [clone, fresh, lambda _, target: target.mkdir()], ids=["clone", "new", "folder"])
def test_what_takes_the_old_path_gets_a_room_of_its_own(site, lead, ember, home, make, newcomer_first):
    moved = ember.rename(home / "renamed")
    make(moved, ember)
    for folder in (ember, moved, ember) if newcomer_first else (moved, ember, moved):
        assert said_in(site, folder) == (["ours"] if folder == moved else [])


def test_a_new_repository_in_place_of_a_deleted_one_starts_afresh(site, lead, ember):
    shutil.rmtree(ember)
    assert said_in(site, new_repository(ember)) == []
    assert said_in(site, "ember") == ["ours"]


@pytest.mark.parametrize("original_moves", [True, False])
@pytest.mark.parametrize("make", [clone, shutil.copytree])
def test_a_clone_or_a_copy_never_gets_the_room(site, lead, ember, home, make, original_moves):
    other = make(ember, home / "ember")
    original = ember.rename(home / "renamed") if original_moves else ember
    assert (said_in(site, other), said_in(site, original)) == ([], ["ours"])


def test_a_copy_of_a_template_does_not_get_the_room_of_a_deleted_one_along_with_its_inode(site, ember, home):
    site.agent("lead", first := shutil.copytree(ember, home / "first")).send("ours")
    second = shutil.copytree(ember, home / "second", ignore=shutil.ignore_patterns(".git"))
    for entry in (first / ".git").iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    shutil.copytree(ember / ".git", (first / ".git").rename(second / ".git"), dirs_exist_ok=True)
    assert said_in(site, second) == []


def test_two_copies_that_swap_places_keep_their_rooms(site, lead, ember, home):
    site.agent("other", copy := shutil.copytree(ember, home / "copy")).send("theirs")
    ember.rename(home / "aside")
    copy.rename(ember)
    (home / "aside").rename(copy)
    assert (said_in(site, ember), said_in(site, copy)) == (["theirs"], ["ours"])


def test_a_move_to_another_disk_is_followed_and_a_copy_there_is_not(site, lead, ember):
    if not os.path.ismount("/dev/shm"):
        pytest.skip("there is no second file system at /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as disk:
        assert said_in(site, shutil.copytree(ember, Path(disk, "copy"))) == []
        assert said_in(site, shutil.move(ember, Path(disk, "moved"))) == ["ours"]


def test_housekeeping_and_a_restored_backup_keep_the_room(site, lead, ember, home):
    (ember / ".git/description").write_text("Ember")
    git(ember, "tag", "v1")
    git(ember, "gc", "-q")
    assert said_in(site, ember) == ["ours"]
    with tarfile.open(home / "backup.tar", "w", format=tarfile.GNU_FORMAT) as backup:
        backup.add(ember, "ember")
    shutil.rmtree(ember)
    shutil.unpack_archive(home / "backup.tar", ember.parent)
    assert said_in(site, ember) == ["ours"]


def test_a_room_from_before_the_upgrade_follows_too(site, lead, ember, home):
    Room.objects.update(sighting=None)
    sightings.learn_birthmarks()
    assert said_in(site, ember.rename(home / "renamed")) == ["ours"]
