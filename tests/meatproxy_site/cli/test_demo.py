"""`meat-proxy demo`, watched in a real browser."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from meatproxy_site.demo.script import REVIEWING
from tests.support.board.browser import browser, open_board, say, visit  # noqa: F401
from tests.support.servers import MEAT_PROXY, Doors
from tests.support.waiting import PATIENCE, wait_until


@contextmanager
def demo(output, *flags, **variables):
    with output.open("w") as file:
        process = subprocess.Popen(
            [*MEAT_PROXY, "demo", "--pace", "0", *flags],
            env=os.environ | variables, stdout=file, stderr=file, start_new_session=True,
        )  # fmt: skip
    try:
        printed(output, "Board ")
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE)


def printed(output, start):
    """The rest of the line that starts so."""

    def found():
        text = output.read_text()
        assert "Traceback" not in text, text
        return re.search(f"^{start}(.*)\n", text, re.MULTILINE)

    return wait_until(found, repr(start))[1]


def server_of(output):
    link = printed(output, "Board ").split()[-1]
    return link, Doors(printed(output, "Home: "), urlsplit(link).port)


def test_the_team_plays_to_the_end_and_leaves_nothing_behind(open_board, home, tmp_path):  # noqa: F811
    output, opened, opener = tmp_path / "output", tmp_path / "opened", tmp_path / "browser"
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    opener.chmod(0o700)
    scratch = Path(os.environ["TMPDIR"], "demo")
    scratch.mkdir()
    theirs = {"HOME": str(scratch), "TMPDIR": str(scratch), "MEATPROXY_HOME": str(scratch / "theirs")}
    with demo(output, BROWSER=str(opener), MEATPROXY_MAX_TURNS="1", **theirs) as process:
        link, server = server_of(output)
        assert wait_until(lambda: opened.exists() and opened.read_text(), "the browser") == f"{link}\n"
        page = open_board(link, "/rooms/ember-demo/")
        for step in ("claude-2 hits its usage limit", "claude: Returned T1", "claude: Assigned T2", REVIEWING):
            printed(output, step)
        assert output.read_text().startswith("This demo is scripted")
        expect(page.get_by_text("This demo follows a script")).to_be_visible()
        messages = page.locator(".message .prose")
        expect(messages.filter(has_text="AssertionError: 500 != 20")).to_have_count(1)
        expect(page.locator(".need", has_text="claude-2 has hit its usage limit")).to_be_visible()
        expect(page.locator(".need", has_text="all 4 tests pass")).to_be_visible()
        expect(page.locator("#tasks")).to_contain_text("1 of 3 done")

        say(page, "Use Redis after all")
        expect(page.locator(".message.ack", has_text="This is a scripted demo")).to_have_count(1)
        page.get_by_role("link", name="Review the changes").click()
        expect(page.locator(".diff-file")).to_contain_text(["Retry-After", "test_keys_do_not_share_a_bucket"])
        page.get_by_role("button", name="Accept").click()
        expect(page.locator("#merge-command")).to_contain_text("codex")
        visit(page, "/rooms/ember-demo/?at=end").get_by_role("button", name="Only log for a week").click()
        printed(output, "That is the whole script")
        expect(messages.filter(has_text="DONE: search() is limited per key, only logged")).to_have_count(1)
        assert "ENFORCE = False" in (server.home.parent / "codex/ember/api.py").read_text()
        expect(page.locator("#tasks")).to_contain_text("3 of 3 done")
        assert "Claims: none." in server.agent("", "ember-demo").call("history", me=None)

        os.killpg(process.pid, signal.SIGINT)  # As Ctrl+C does.
        assert process.wait(PATIENCE) == 0
    assert "Traceback" not in output.read_text()
    assert not server.is_up()
    assert list(scratch.iterdir()) == []


def test_the_team_goes_on_whatever_the_person_does(open_board, tmp_path):  # noqa: F811
    output = tmp_path / "output"
    with demo(output, "--print"):
        link, server = server_of(output)

        def person(*words):
            server.cli(*words, "--room", "ember-demo").check_returncode()

        def submitted(times):
            wait_until(lambda: output.read_text().count("codex: Submitted T2") == times, "another submission")

        printed(output, "claude adds T3")
        # A command could take longer to start than T1 takes to finish.
        cancel = {"task": "T1", "action": "cancel", "note": "", "to": ""}
        server.api("tasks/update", room="ember-demo", cwd="", **cancel).raise_for_status()
        submitted(1)
        person("task", "return", "T2", "--note", "Use Redis")
        submitted(2)
        person("task", "assign", "T2", "--to", "claude")
        submitted(3)
        person("task", "add", "Paint it red", "--to", "codex")
        printed(output, "codex: Dropped T4")
        person("task", "cancel", "T2")
        page = open_board(link, "/needs-you/")
        printed(output, "Waiting for you: claude")
        page.locator(".need", has_text="claude asks").get_by_role("button", name="Dismiss").click()
        printed(output, "That is the whole script")
        visit(page, "/rooms/ember-demo/?at=end")
        expect(page.get_by_text("You dismissed my question")).to_be_visible()
        expect(page.locator(".message.done", has_text="less what you cancelled")).to_be_visible()


def test_closing_the_terminal_mid_script_cleans_up_too(tmp_path):
    output = tmp_path / "output"
    with demo(output, "--print") as process:
        _, server = server_of(output)
        printed(output, "claude adds T1")
        process.send_signal(signal.SIGHUP)
        assert process.wait(PATIENCE) == 0
    assert not server.is_up()
    assert not server.home.parent.exists()


@pytest.mark.parametrize("pace", ["-1", "nan"])
def test_a_pace_out_of_range_is_refused(home, pace):
    assert "--pace must be from 0" in Doors(home, 1).cli("demo", "--pace", pace).stderr
