"""A window opens under someone who is typing elsewhere. Nothing that they type answers it."""

import sys
import time

import pytest

from secrets_gate.windows.contract import QUIET_S
from secrets_gate.windows.form import MARKER
from tests.support.isolation import need

ASK = """
import os, sys
from secrets_gate import windows
from secrets_gate.question import Question
print(*windows.ask(Question(sys.argv[1], "claude", "log in"), os.environ, 120)[:2])
"""
KINDS = pytest.mark.parametrize("kind", ["secret", "confirm", "text"])
TYPING = ["yes\r", "go on \t \t\r\t\t \r", ":wq\rZZ"]


def pause():
    time.sleep(QUIET_S * 1.5)


@pytest.mark.parametrize(
    ("kind", "secret_input"), [("secret", "prompt"), ("secret", "editor"), ("confirm", "prompt"), ("text", "prompt")]
)
def test_a_popup_takes_nothing_before_the_chord(launch, tmux, kind, secret_input):
    asking = launch(
        sys.executable, "-c", ASK, kind, EDITOR=need("vim"), MEATPROXY_SECRET_INPUT=secret_input, **tmux.env
    )
    while "Asked by" not in tmux.text():
        tmux.type("yes\r")
    for keys in [*TYPING, "a yank \x19 in a line\r", "\x1b[200~\x19yes\r\x1b[201~\r", "\x1bb\x1b[A\r"]:
        pause()
        tmux.type(keys)
    pause()
    assert asking.poll() is None
    edits = kind == "text" or secret_input == "editor"
    tmux.unlock(MARKER if edits else "Enter sends")
    tmux.type("iy\x1b:wq\r" if edits else "y\r")
    assert asking.communicate(timeout=60)[0] == "answered y\n"


@pytest.mark.parametrize("key", ["\x1b", "\x03"])
def test_a_locked_popup_can_be_refused(launch, tmux, key):
    asking = launch(sys.executable, "-c", ASK, "secret", **tmux.env)
    tmux.wait_for("Esc refuses")
    tmux.type(key)
    assert asking.communicate(timeout=60)[0] == "cancelled \n"


@KINDS
@pytest.mark.parametrize("backend", ["zenity", "tk", "terminal"])
def test_a_dialog_takes_nothing_before_a_click_or_the_chord(launch, display, backend, kind):
    env = {"MEATPROXY_BACKENDS": backend, "MEATPROXY_TERMINAL": f"{need('xterm', 'zenity', 'vim')} -e", "EDITOR": "vim"}
    asking = launch(sys.executable, "-c", ASK, kind, **env, **display.env)
    window = display.focus()
    for keys in TYPING:
        display.type(keys)
    display.press("shift+Tab", "space", "Down", "Down", "Right", "Return", "KP_Enter", "a", "ctrl+y", "y", "Return")
    if backend != "zenity":  # It cannot be told to ignore Esc.
        display.press("a", "Escape", "a")
    pause()
    assert (asking.poll(), display.windows()) == (None, [window])

    if backend == "terminal":
        display.press("ctrl+y")
    else:
        display.click(window, left_by=50, up_by=25 if backend == "zenity" else 65)
    pause()
    window = display.focus()
    if kind != "text":
        display.type("y\r")
    elif backend == "terminal":
        display.type("iy\x1b:wq\r")
    else:
        display.type("y")
        display.click_last_button(window)
    assert asking.communicate(timeout=60)[0] == "answered y\n"
