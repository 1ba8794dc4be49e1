"""The Mac's windows. Their script runs in Node, against a stand-in for what macOS draws."""

from contextlib import closing

import psutil
import pytest

from rooms.members.callers import Caller
from secrets_gate import requests
from secrets_gate.models import SecretRequest
from tests.support.secrets_gate.calls import ECHO, assert_echoed, with_secret
from tests.support.secrets_gate.mac import MacScreen
from tests.support.waiting import wait_until

SCRIPT_LIKE = '" & (do shell script "id") & "\\"); throw 1; // `${x}` (-128) é漢'


@pytest.fixture
def mac(home):
    with closing(MacScreen(home)) as mac:
        yield mac


@pytest.fixture
def served(mac, site, monkeypatch):
    """The server has osascript and the default list of backends."""
    monkeypatch.setenv("PATH", mac.env["PATH"])


@pytest.fixture
def draft(home):
    (home / "letter.txt").write_text(f"Dear Sam,\n{SCRIPT_LIKE}\n")
    return home / "letter.txt"


def test_a_secret_typed_in_the_hidden_field_reaches_only_its_command(served, site, claude, mac, canary):
    call = with_secret(claude, [*ECHO, SCRIPT_LIKE[:30]], purpose="log in\u202e")
    assert "defaultButton" not in mac.window()
    mac.press("Open", "yes, meant for the chat")
    assert "Type no secret here" in mac.window()["text"]
    mac.press("Open")
    entry = mac.window()
    assert (entry["withTitle"], entry["hiddenAnswer"]) == ("Meat Proxy: SECRET", True)
    for expected in (r"log in\u202e", SCRIPT_LIKE[:30], "Secret (hidden):"):
        assert expected in entry["text"]
    assert psutil.Process(entry["pid"]).cmdline()[-1].endswith("mac_dialog.js")
    mac.press("Run", value := f"{canary}é")
    assert_echoed(result := call.result(), value)
    canary.assert_not_kept_by(site, result)


def test_a_long_command_is_paged_through_before_the_field_and_cancel_runs_nothing(served, claude, mac, ember):
    call = with_secret(claude, ["touch", *(f"file-{number}" for number in range(50))])
    pages = [mac.unlock()]
    while "defaultAnswer" not in pages[-1]:
        mac.press("Next")
        pages.append(mac.window())
    assert len(pages) == 3
    words = " ".join(page["text"] for page in pages).split()
    assert [word for word in words if word.startswith("file-")] == [f"file-{number}" for number in range(50)]
    mac.press("Cancel", "half typed")
    assert call.result()["status"] == "cancelled"
    assert not list(ember.glob("file-*"))


def test_a_confirmation_has_a_plain_field_and_is_allowed_only_by_yes(served, site, mac):
    for typed, status in (("", "cancelled"), ("yes", "allowed")):
        asked = requests.open_confirmation(Caller(), "steer codex", {"Target": "codex"}, "run the tests")
        window = mac.unlock()
        assert ("| run the tests" in window["text"], window["hiddenAnswer"]) == (True, False)
        mac.press("Allow", typed)
        stored = SecretRequest.objects.filter(pk=asked.pk, status=status)
        wait_until(stored.exists, f"the request to be {status}")


@pytest.mark.parametrize(("button", "code"), [("Send", 0), ("Cancel", 1)])
def test_a_draft_is_edited_below_its_request(launch, mac, draft, button, code):
    before = draft.read_text()
    edit = launch("meatproxy-edit", draft, "--caller", "claude", **mac.env)
    request, text = mac.unlock()["views"]
    assert "Asked by: claude" in request["text"]
    assert (request["editable"], text["editable"], text["text"]) == (False, True, before.rstrip())
    mac.press(button, after := f"  Café\n\n{SCRIPT_LIKE}")
    assert (edit.wait(60), draft.read_text()) == (code, before if code else f"{after}\n")


def test_the_window_closes_when_its_time_is_over(launch, mac, draft):
    edit = launch(
        "meatproxy-edit", draft, "--wait", "6", **mac.env
    )  # Node must start within it, on a busy machine too.
    mac.window()
    assert edit.wait(60) == 5
    mac.wait_until_closed()


def test_the_window_closes_when_the_program_that_asked_is_killed(launch, mac, draft):
    edit = launch("meatproxy-edit", draft, **mac.env)
    mac.unlock()
    edit.kill()
    mac.wait_until_closed()


@pytest.mark.parametrize(
    ("error", "code", "said"),
    [(-1713, 2, "may not use the Mac's screen"), (-1708, 2, "exited with 1 (error -1708)"), (-1712, 5, "")],
)
def test_an_error_is_no_refusal_and_its_text_is_not_passed_on(launch, mac, draft, canary, error, code, said):
    edit = launch("meatproxy-edit", draft, MEATPROXY_BACKENDS="osascript", **mac.env)
    mac.window()
    mac.fail(error, canary)
    complaint = edit.communicate(timeout=60)[1]
    assert edit.returncode == code
    assert said in complaint
    assert canary not in complaint
