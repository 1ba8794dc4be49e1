"""A name such as port:8000 is reserved for the whole machine."""

import pytest

from tests.claims.test_waiting import queue_up
from tests.support.claims.project import write
from tests.support.servers import git, new_repository
from tests.support.waiting import PATIENCE, wait_until


@pytest.fixture
def stranger(site, home):
    return site.chat("codex", new_repository(home / "code" / "other"), "stranger")


def test_a_resource_is_held_across_rooms_and_worktrees(site, claude, stranger, ember):
    git(ember, "worktree", "add", "-q", "../side")
    beside = site.chat("codex", ember.with_name("side"))
    assert claude.claim("port:8000", "db:test") == "Claimed for 20 minutes: port:8000, db:test."
    for other in (stranger, beside):
        assert "port:8000 is claimed by claude in ember" in other.refused("claim", paths=["db:dev", "port:8000"])
    assert stranger.claim("port:800", "port:8001", "db:dev", "db:test2").startswith("Claimed")
    assert "port:8000 (claude, " in claude.call("history")


@pytest.mark.parametrize(
    ("held", "written"),
    [
        *[("port:8000", each) for each in ("PORT:8000", " port: 8000\r\n", "port:08000", "`port:8000`", "port:8000.")],
        *[("port:8000", each) for each in ("port:{8000,8001}", "db:a, port:8000", "db:a port:8000")],
        ("db:caf\u00e9", "DB:Cafe\u0301"),
    ],
)
def test_every_spelling_is_the_same_resource(claude, stranger, held, written):
    claude.claim(held)
    assert f"{held} is claimed by claude" in stranger.refused("claim", paths=[written])
    assert held in claude.call("release", paths=[written])


@pytest.mark.parametrize("written", ["port:0", "port:65536", "port:8000-8010", "port:http"])
def test_a_port_is_one_number(claude, written):
    assert "Give one number from 1 to 65535" in claude.refused("claim", paths=[written])


def test_a_file_is_not_taken_for_a_resource(claude, codex, ember):
    write(ember, dict.fromkeys(("Makefile", "notes:old", "db/schema.sql", "src/a.py"), ""))
    claude.claim("Makefile:10", "notes:old", "./notes:new", "file:src/a.py", "db:test")
    assert all(codex.try_edit(path).refused for path in ("Makefile", "notes:old", "notes:new", "src/a.py"))
    assert not any(codex.try_edit(path).refused for path in ("db/schema.sql", "db:test"))


def test_it_has_the_line_and_the_lease_of_a_file(site, claude, codex, stranger):
    claude.claim("port:8000")
    waiting = queue_up(stranger, "port:8000")
    claude.end()
    assert waiting.result(PATIENCE) == "Claimed for 20 minutes: port:8000."
    codex.refused("claim", paths=["port:8000"])
    site.advance(minutes=21)
    assert "Free now: port:8000" in wait_until(lambda: "".join(codex.read().texts), "the news")


def test_it_keeps_no_command_from_running(claude, codex):
    claude.claim("port:8000")
    assert not any(codex.try_command(command).refused for command in ("git reset --hard", "rm -rf .", "ls;" * 400_000))


def test_the_shell_names_it_from_any_folder(site, stranger, ember):
    assert "port:8000." in site.cli("claim", "--me", "script", "port:8000", cwd=ember).stdout
    assert "claimed by script" in stranger.refused("claim", paths=["port:8000"])
    assert "port:8000." in site.cli("release", "--me", "script", "port:8000", cwd=ember / ".git").stdout
