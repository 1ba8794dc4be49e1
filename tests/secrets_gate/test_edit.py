"""meatproxy-edit, with no server running, through real editors and dialogs."""

import json
import os
import signal
from pathlib import Path

import pytest

from secrets_gate.windows.form import MARKER
from tests.support.isolation import need
from tests.support.waiting import wait_until


@pytest.fixture
def draft(home):
    file = home / "letter.txt"
    file.write_text("Dear Sam,\n")
    return file


def leftovers():
    return list(Path(os.environ["XDG_RUNTIME_DIR"]).glob("meatproxy-*"))


def test_vim_in_a_popup_shows_the_request_and_what_is_saved_above_the_marker_is_written_back(launch, tmux, draft, home):
    need("vim")
    (home / ".vimrc").write_text("set nocompatible modeline backup undofile swapfile backupdir=~ undodir=~ dir=~\n")
    draft.write_text("Dear Sam,\nvim: set tabstop=3 :\n")
    (home / "stat").write_text(" a.py | 2 +-\n")
    flags = ["--purpose", f"a #(touch {home}/ran) letter;", "--caller", "claude", "--note-file", "stat"]
    edit = launch("meatproxy-edit", draft, *flags, "--file-name", "REPLY.md", VISUAL="vim", EDITOR="false", **tmux.env)
    shown = tmux.unlock(MARKER)
    for expected in ("Meat Proxy: SHARED", "Asked by: claude", "#(touch", "| 2 +-"):
        assert expected in shown
    tmux.type("jCcafé \x12=expand('%:t').&tabstop.&swapfile\r\x1b:wq\r")
    assert edit.wait() == 0
    assert draft.read_text() == "Dear Sam,\ncafé REPLY.md80\n"
    kept = {".vimrc", ".meat-proxy", "letter.txt", "stat", "tmux", "fell-through"}
    assert {file.name for file in home.iterdir()} == kept
    assert leftovers() == []


LEAVING = {
    "vim": [":q!\r", ":q\r", "xZQ", "x:qa!\r", "x:w\r:cq\r", "dd:wq\r"],
    "nano": ["\x18", "x\x18n", "\x0b\x0f\r\x18"],
    "nvim": [":q\r", "x:q!\r"],
    "emacs": ["\x18\x03"],
}
SAVING = {
    "vim": [":wq\r", "ZZ", ":x\r", ":wqa\r", ":w\rx:q!\r", "jdd:wq\r"],
    "nano": ["\x0f\r\x18"],
    "nvim": ["ZZ"],
    "emacs": ["\x18\x13\x18\x03"],
}


@pytest.mark.parametrize(
    ("editor", "keys", "code"),
    [(editor, keys, code) for code, ways in enumerate([SAVING, LEAVING]) for editor in ways for keys in ways[editor]],
)
def test_a_draft_is_sent_only_if_it_was_saved_even_unchanged(launch, tmux, draft, editor, keys, code):
    edit = launch("meatproxy-edit", draft, EDITOR=need(editor), **tmux.env)
    tmux.unlock(MARKER)
    tmux.type(keys)
    assert (edit.wait(60), draft.read_text()) == (code, "Dear Sam,\n")


def test_a_nano_that_is_pico_gets_none_of_nanos_flags(launch, tmux, draft, home):
    (home / "pico").write_text('#!/bin/sh\n[ $# = 1 ] && echo "From pico" > "$1"\n')
    (home / "pico").chmod(0o755)
    (home / "nano").symlink_to("pico")
    edit = launch("meatproxy-edit", draft, EDITOR=str(home / "nano"), **tmux.env)
    tmux.unlock("")
    assert (edit.wait(60), draft.read_text()) == (0, "From pico\n")


def test_a_window_opens_though_the_temporary_folders_are_too_long_for_a_socket(launch, tmux, draft, home):
    (deep := home / ("é" * 50)).mkdir()
    folders = {"TMPDIR": str(deep), "XDG_RUNTIME_DIR": str(deep)}
    edit = launch("meatproxy-edit", draft, EDITOR=need("vim"), **tmux.env | folders)
    tmux.unlock(MARKER)
    tmux.type(":wq\r")
    assert edit.wait(60) == 0


def test_an_editor_that_returns_at_once_sends_nothing(launch, tmux, draft):
    edit = launch("meatproxy-edit", draft, EDITOR="true", **tmux.env)
    tmux.unlock("")
    assert edit.wait(60) == 1


@pytest.mark.parametrize("ending", ["asker killed", "popup closed"])
def test_unsaved_text_is_left_nowhere_when_the_window_is_cut_short(launch, tmux, draft, canary, ending):
    edit = launch("meatproxy-edit", draft, MEATPROXY_EDITOR=need("nano"), **tmux.env)
    tmux.unlock(MARKER)
    tmux.type(canary)
    tmux.wait_for(canary)
    if ending == "asker killed":
        edit.send_signal(signal.SIGKILL)
    else:
        tmux.run("display-popup", "-C")
        assert edit.wait() == 1
    tmux.wait_until_closed()
    wait_until(lambda: not leftovers(), "the private folder to go")
    canary.assert_nowhere()


def test_a_tmux_window_is_used_while_another_popup_is_open_and_is_removed_afterwards(launch, tmux, draft):
    tmux.run("set", "-g", "remain-on-exit", "on")
    launch("tmux", "-S", tmux.socket, "display-popup", "-E", "-w", "20", "-h", "3", "echo busy; read line")
    tmux.wait_for("busy")
    edit = launch("meatproxy-edit", draft, EDITOR=need("vim"), **tmux.env)
    tmux.wait_for("Asked by")
    tmux.type("\r")
    wait_until(lambda: "busy" not in tmux.text(), "the other popup to close")
    tmux.unlock(MARKER)
    tmux.type("A hello\x1b:wq\r")
    assert (edit.wait(), draft.read_text()) == (0, "Dear Sam, hello\n")
    assert len(tmux.run("list-windows").splitlines()) == 1


def test_with_no_client_attached_the_draft_waits_in_a_tmux_window(launch, tmux, draft):
    tmux.run("detach-client", "-s", "0")
    edit = launch("meatproxy-edit", draft, EDITOR=need("vim"), **tmux.env)
    wait_until(lambda: "Press Ctrl+Y" in tmux.run("capture-pane", "-p"), "the request")
    tmux.run("send-keys", "C-y")
    wait_until(lambda: MARKER in tmux.run("capture-pane", "-p"), "the editor")
    tmux.run("send-keys", ":wq", "Enter")
    assert edit.wait() == 0


@pytest.mark.parametrize("backend", ["zenity", "tk"])
def test_a_draft_is_edited_in_a_text_window(launch, display, draft, backend):
    need("zenity")
    draft.write_text("Dear Zoë,\n")
    edit = launch("meatproxy-edit", draft, MEATPROXY_BACKENDS=backend, LANG="C", **display.env)
    window = display.unlock(backend)
    display.type(" hi")
    display.click_last_button(window)
    assert (edit.wait(), draft.read_text()) == (0, "Dear Zoë, hi\n")


@pytest.mark.parametrize("backend", ["zenity", "terminal", "tk"])
def test_a_dialog_closes_when_the_program_that_asked_is_killed(launch, display, draft, backend):
    env = {"MEATPROXY_BACKENDS": backend, "MEATPROXY_TERMINAL": f"{need('xterm', 'zenity')} -e", **display.env}
    edit = launch("meatproxy-edit", draft, **env)
    wait_until(display.windows, "the window")
    edit.kill()
    display.wait_until_closed()


def test_silence_exits_with_5_and_closes_the_popup(launch, tmux, draft):
    edit = launch("meatproxy-edit", draft, "--wait", "2", **tmux.env)
    assert (edit.wait(), draft.read_text()) == (5, "Dear Sam,\n")
    tmux.wait_until_closed()


def test_no_window_exits_with_2_and_gives_each_backends_reason(launch, draft):
    need("tmux", "zenity")
    edit = launch("meatproxy-edit", draft, DISPLAY=":7391")
    complaint = edit.communicate()[1]
    assert edit.returncode == 2
    assert "tmux: not inside tmux; osascript: " in complaint
    assert "; zenity: the display :7391 does not answer" in complaint


def test_a_backend_that_fails_to_open_gives_way_to_the_next(launch, desk, display, draft):
    env = desk.env | display.env | {"MEATPROXY_BACKENDS": "terminal,exec", "MEATPROXY_TERMINAL": "false"}
    edit = launch("meatproxy-edit", draft, **env)
    desk.window().answer("second")
    assert (edit.wait(), draft.read_text()) == (0, "second\n")


def test_windows_of_separate_programs_never_overlap(launch, desk, draft):
    edits = [launch("meatproxy-edit", draft, **desk.env) for _ in range(2)]
    first = desk.window()
    assert desk.stays_empty()
    first.cancel()
    desk.window().cancel()
    assert [edit.wait() for edit in edits] == [1, 1]


def test_a_file_saved_on_windows_gives_the_same_draft(launch, desk, draft):
    draft.write_bytes("\ufeffZoë\r\nline\r\n".encode())
    edit = launch("meatproxy-edit", draft, **desk.env)
    window = desk.window()
    assert window.request["draft"] == "Zoë\nline\n"
    window.answer("\ufeffZoë\r\n  more\r\n")
    assert (edit.wait(), draft.read_bytes()) == (0, "Zoë\n  more\n".encode())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["missing"], "No such file"), (["latin"], "not UTF-8"), (["letter.txt", "--wait", "soon"], "--wait")],
)
def test_bad_input_exits_with_3_and_names_the_cause(launch, draft, home, arguments, complaint):
    (home / "latin").write_bytes(b"Zo\xeb")
    edit = launch("meatproxy-edit", *arguments)
    assert complaint in edit.communicate()[1]
    assert edit.returncode == 3


@pytest.mark.parametrize(
    ("editor", "flag"),
    [("nvim", "NONE"), ("emacs", "auto-save-default nil"), ("micro", "-backup"), ("hx", "--log"), ("kak", "-n")],
)
def test_the_other_editors_are_started_with_their_flags(launch, tmux, draft, home, editor, flag):
    stand_in = home / editor
    stand_in.write_text('#!/bin/sh\nfor file; do :; done\nprintf "%s " "$@" > "$file"\n')
    stand_in.chmod(0o755)
    edit = launch("meatproxy-edit", draft, MEATPROXY_EDITOR=json.dumps([str(stand_in)]), **tmux.env)
    tmux.unlock("")
    assert edit.wait() == 0
    assert flag in draft.read_text().rpartition(" /")[0]
