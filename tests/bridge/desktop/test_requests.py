"""What the driver refuses before it touches a window."""

import subprocess
import sys

import pytest

from bridge.desktop import driver
from bridge.desktop.labels import apps, labels_of
from rooms.home.config import config
from rooms.home.refused import Refused


@pytest.fixture(autouse=True)
def settings(home, monkeypatch):
    def write(text, encoding="utf-8"):
        (home / "config.toml").write_bytes(text.encode(encoding))
        config.cache_clear()

    monkeypatch.setenv("MEATPROXY_HOME", str(home))
    write("desktop = true")
    yield write
    config.cache_clear()


def refusal(app="codex", text="Hello", **target):
    with pytest.raises(Refused, match=r"Nothing was sent\.$") as raised:
        driver.deliver(app, text, arrived=lambda: True, **target)
    return raised.value.reason


def test_the_driver_is_off_until_the_person_turns_it_on(settings):
    settings("")

    assert "`desktop = true`" in refusal(title="Notes")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "is empty"),
        ("x" * 40_001, "40,001 characters"),
        (" /clear", "as a command"),
        ("!rm x", "as a command"),
        ("a\0b", r"'\x00'"),
        ("a\ud800", r"'\ud800'"),
    ],
    ids=range(6),
)
def test_text_that_would_not_arrive_as_text_is_refused(text, reason):
    assert reason in refusal(text=text, title="Notes")


def test_a_message_needs_one_real_target(home):
    assert "either the title" in refusal()
    assert "either the title" in refusal(title=" ")
    assert "either the title" in refusal(title="Notes", folder=home)
    assert "is not a folder" in refusal(folder=home / "gone")
    assert "is not a desktop app" in refusal("claude_cli", title="Notes")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a choice of window systems")
def test_a_screen_that_cannot_be_driven_safely_is_refused(monkeypatch, home):
    assert "no DISPLAY" in refusal(title="Notes")
    monkeypatch.setenv("DISPLAY", str(home / "no-display"))
    monkeypatch.setenv("PATH", str(home))
    assert "needs xdotool and xclip" in refusal(title="Notes")
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
    assert "Use an X11 session" in refusal(title="Notes")


@pytest.mark.parametrize("use", ["driver.require_usable()", "tree.dump('codex')"])
def test_without_the_extra_or_django_it_imports_and_refuses_only_when_used(use):
    script = (
        "import sys; sys.modules.update(xa11y=None, pyperclip=None, django=None)\n"
        f"from bridge.desktop import driver, tree; print('imported'); {use}"
    )
    result = subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, text=True)

    assert result.stdout == "imported\n"
    assert "Refused: The desktop driver needs the `desktop` extra" in result.stderr


def test_labels_from_a_file_saved_on_windows_replace_only_their_defaults(settings):
    settings('[desktop_labels.Claude-Code]\r\nSend = "Envoyé"\r\nnew-chat = ["Neu", "Nouveau"]\r\n', "utf-8-sig")

    assert labels_of("claude_code") == apps()["claude_code"].LABELS._replace(
        send=("Envoyé",), new_chat=("Neu", "Nouveau")
    )
    assert labels_of("codex") == apps()["codex"].LABELS


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('codex.sned = "Go"', "desktop_labels.codex has an unknown key 'sned'. The keys are: app, mode"),
        ('claude_code.trust = "Go"', "unknown key 'trust'"),
        ('send = "Go"', "unknown key 'send'. The keys are: claude_code, codex"),
        ('codex = "Go"', "desktop_labels.codex must be a table"),
        ('codex = {send = "Go", SEND = "Do"}', "sets send twice"),
        ('codex.send = " "', "must be a name or a list of names"),
        ("codex.send = []", "must be a name or a list of names"),
        ("codex.send = [1]", "must be a name or a list of names"),
    ],
)
def test_a_mistaken_label_is_refused_by_name(settings, line, reason):
    settings(f"desktop = true\n[desktop_labels]\n{line}")

    assert reason in refusal(title="Notes")
