"""A client is one folder and one line. `test_conformance.py` has it talk, and meet the guard."""

import os
import subprocess

import pytest

from bridge.clients.capabilities import TRANSCRIPTS
from bridge.hooks import program
from rooms.home.refused import Refused
from rooms.mail import notices
from tests.support.quill import BELL
from tests.support.quill.chat import QuillChat
from tests.support.waiting import wait_until


@pytest.fixture
def quill(site, ember):
    return QuillChat(site, "quill", ember).join()


def test_it_is_woken_by_what_its_installed_hook_reports(quill, codex, home):
    bell = home / "bell"
    program.place()
    environment = os.environ | {BELL: str(bell)}
    for event in ("asked", "resting"):
        command = program.command("quill", event)
        subprocess.run(command, shell=True, input=quill.payload(), env=environment, check=True)
    codex.send("Wake up", to="quill")
    assert notices.SIGNATURE in wait_until(lambda: bell.exists() and bell.read_text(), "the bell")
    assert quill.read().texts == ["Wake up"]


def test_a_message_over_its_limit_comes_alone_and_holds_up_no_other(quill, codex):
    for text in ("x" * 20_000, "short"):
        codex.send(text)
    assert [quill.read().texts, quill.read().texts] == [["x" * 20_000], ["short"]]


def test_what_it_cannot_do_is_said():
    with pytest.raises(Refused, match="Quill"):
        TRANSCRIPTS.require("quill")
