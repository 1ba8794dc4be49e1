"""A secret is typed into each real window, reaches its command, and is found nowhere else."""

import os
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from secrets_gate.windows.form import MARKER
from tests.support.isolation import need
from tests.support.secrets_gate.calls import ECHO, assert_echoed, with_secret
from tests.support.secrets_gate.screens import Tmux
from tests.support.waiting import wait_until

PROMPT = "Secret (hidden):"


@pytest.fixture
def popup(claude, tmux):
    """The server has no screen. The chat's hooks tell it of this one."""
    claude.environment = tmux.env
    return tmux


def test_a_secret_typed_in_a_tmux_popup_reaches_only_its_command(site, claude, popup, canary, ember, home):
    claude.join()
    call = with_secret(claude, [*ECHO, f"#(touch {home}/ran);"], purpose="log in\x1b[2J\u202e to #{host}")
    shown = popup.unlock(PROMPT)
    for expected in ("SECRET", "claude in ember", r"log in\x1b[2J\u202e to #{host}", "/sh", str(ember), "standard in"):
        assert expected in shown
    popup.type(f"oops\x15{canary}é\x7f\x1b[D")
    assert canary not in popup.wait_for("*" * 12)
    canary.assert_nowhere()
    popup.type("\r")
    assert_echoed(result := call.result(), canary)
    popup.wait_until_closed()
    assert not (home / "ran").exists()
    canary.assert_not_kept_by(site, result)


@pytest.mark.parametrize("marked", [True, False])
def test_a_paste_of_several_lines_arrives_whole_and_none_falls_to_the_pane_below(site, claude, popup, canary, marked):
    call = with_secret(claude, ["sh", "-c", "tee /dev/stderr | wc -l"])
    popup.unlock(PROMPT)
    if marked:
        popup.paste(f"first line\r{canary}\r")
        popup.type("\r")
    else:
        popup.client.delaybeforesend = None
        popup.type("first line\r")
        time.sleep(0.1)
        popup.type(f"{canary}\r")
    result = call.result()
    assert (result["stdout"], result["stderr"]) == ("2\n", "[secret]\n")
    assert popup.fell_through.read_text() == ""
    canary.assert_not_kept_by(site, result)


def test_a_command_taller_than_the_popup_is_paged_through_before_the_prompt(claude, popup):
    call = with_secret(claude, ["echo", *map(str, range(40)), "last-argument"])
    assert PROMPT not in popup.unlock("more lines")
    popup.type("\r")
    assert "last-argument" in popup.wait_for(PROMPT)
    popup.type("\r")
    assert call.result()["status"] == "cancelled"


def test_the_editor_form_takes_a_secret_in_vim_and_leaves_no_file(site, claude, popup, canary):
    site.configure(secret_input="editor", editor=need("vim"))
    call = with_secret(claude)
    assert "SECRET" in popup.unlock(MARKER)
    popup.type(f"i{canary}\x1b:w\r")
    [file] = wait_until(canary.in_files, "vim to save")
    assert file.startswith(os.environ["XDG_RUNTIME_DIR"])
    assert Path(file).stat().st_mode & 0o077 == 0
    popup.type(":q\r")
    assert_echoed(result := call.result(), canary)
    canary.assert_not_kept_by(site, result)


def test_a_server_with_no_screen_finds_the_human_at_their_default_tmux(site, codex, canary):
    folder = Path(os.environ["TMUX_TMPDIR"], f"tmux-{os.getuid()}")
    folder.mkdir(mode=0o700)
    with closing(Tmux(folder, name="default")) as tmux:
        call = with_secret(codex)
        tmux.unlock(PROMPT)
        tmux.type(f"{canary}\r")
        assert_echoed(result := call.result(), canary)
    canary.assert_not_kept_by(site, result)


def test_codex_hooks_never_pick_the_screen(codex, tmux):
    codex.environment = tmux.env
    refusal = codex.attempt("run_with_secret", purpose="log in", argv=ECHO, via="stdin")
    assert refusal.startswith("Refused: no window can open")
    assert "meat-proxy runwindows" in refusal


@pytest.mark.parametrize("backend", ["zenity", "terminal", "tk"])
def test_a_secret_typed_in_a_dialog_reaches_only_its_command(site, claude, display, canary, backend):
    site.configure(backends=backend, terminal=f"{need('xterm', 'zenity')} -e")
    claude.environment = display.env
    call = with_secret(claude, purpose="connexion à 漢字")
    display.unlock(backend)
    display.type(canary)
    canary.assert_nowhere()
    display.press("Return")
    assert_echoed(result := call.result(), canary)
    display.wait_until_closed()
    canary.assert_not_kept_by(site, result)

    call = with_secret(claude)
    display.unlock(backend)
    display.type("half")
    display.press("Escape")
    assert call.result()["status"] == "cancelled"


def test_zenity_is_given_backslashes_and_underscores_doubled_and_a_half_typed_value_runs_nothing(
    site, claude, display, canary, ember
):
    site.configure(backends="zenity", timeout_s=10)
    claude.environment = display.env
    call = with_secret(claude, ["touch", "ran", r"a\0hidden"], via="env", env_name="NODE_AUTH_TOKEN")
    window = display.unlock("zenity")
    label = " ".join(psutil.Process(int(display.xdotool("getwindowpid", window))).cmdline())
    assert "NODE__AUTH__TOKEN" in label
    assert r"a\\0hidden" in label
    display.type(canary)
    result = call.result()
    assert result["status"] == "expired"
    display.wait_until_closed()
    assert not (ember / "ran").exists()
    canary.assert_not_kept_by(site, result)


def test_zenity_does_not_open_for_a_command_that_it_cannot_show_in_full(site, claude, display):
    site.configure(backends="zenity")
    claude.environment = display.env
    refusal = claude.attempt("run_with_secret", purpose="log in", argv=["echo"] * 60, via="stdin")
    assert refusal.refused
    assert "cannot show more than" in refusal


def test_tk_scrolls_to_the_end_of_a_long_command_before_it_takes_an_answer(site, claude, display, canary):
    site.configure(backends="tk")
    claude.environment = display.env
    call = with_secret(claude, [*ECHO, *map(str, range(20))])
    display.unlock("tk")
    display.type(canary[:5])
    display.press("Return")
    display.type(canary[5:])
    display.press("Return")
    assert_echoed(result := call.result(), canary)
    canary.assert_not_kept_by(site, result)
