"""A Codex chat that either of two windows may show. Plain processes stand in for them."""

import subprocess

import pytest

from bridge.clients.codex.processes import Process
from bridge.clients.codex.troubles.hosts import Host
from rooms.home import processes


@pytest.mark.parametrize(
    ("endings", "is_lost"),
    [([], False), (["killed"], True), (["quit"], False), (["killed", "quit"], False), (["killed", "killed"], True)],
)
def test_its_closing_is_a_death_only_if_a_window_was_killed_and_none_has_quit(tmp_path, endings, is_lost):
    with subprocess.Popen("cat", stdin=subprocess.PIPE) as one, subprocess.Popen("cat", stdin=subprocess.PIPE) as two:
        host = Host("thread", None, {})
        for window in (one, two):
            (scratch := tmp_path / str(window.pid)).touch()
            host.windows.append(Process(window.pid, "", [], [], 0, processes.started_at(window.pid), scratch))

        for window, ending in zip((one, two), endings, strict=False):
            window.kill(), window.wait()
            if ending == "quit":
                (tmp_path / str(window.pid)).unlink()

        assert host.has_lost_a_window() == is_lost
        assert bool(host.death()) == (endings == ["killed", "killed"])
