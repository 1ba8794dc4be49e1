"""A client may lack any capability, and whoever needs it is told so."""

import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import call_command

from bridge.clients import registry
from bridge.clients.capabilities import Capability
from meatproxy_site.cli import diagnosis
from rooms.home.refused import Refused
from tests.support.chats.saved import CodexChat


@pytest.fixture
def codex_with_only(monkeypatch, tmp_path):
    """Points the registry at another folder for Codex, which has only these of its modules."""

    def keep(*modules):
        package = "_".join(["codex_with", *modules])
        (folder := tmp_path / package).mkdir()
        for module in modules:
            (folder / f"{module}.py").write_text(f"from bridge.clients.codex.{module} import *")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setitem(registry.FOLDERS, "codex", package)

    return keep


def imported_by(code):
    listing = subprocess.check_output([sys.executable, "-I", "-c", f"import sys; {code}; print(*sys.modules)"])
    return set(listing.decode().split())


def test_a_capability_is_imported_only_when_it_is_asked_for():
    asking = "from bridge.clients.capabilities import DESKTOP; DESKTOP.of('codex')"
    names = ("installing", "waking", "transcripts", "steering", "dialogs", "desktop", "goals", "images")

    modules = imported_by(asking)

    assert {name for name in modules if name.startswith("bridge.clients.") and name.endswith(names)} == {
        "bridge.clients.codex.desktop"
    }


def test_what_runs_outside_the_server_imports_no_django():
    assert "django" not in imported_by("from bridge.clients.capabilities import *; INSTALLING.all(); DESKTOP.all()")


def test_a_capability_that_fails_to_import_is_not_taken_for_an_absent_one(codex_with_only):
    codex_with_only("broken")

    with pytest.raises(ModuleNotFoundError):
        Capability("broken", "").of("codex")


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("list_projects", {}), ("list_chats", {}), ("read_chat", {"chat": "a"}), ("send_message", {"text": "Hello"})],
)
def test_chats_without_transcripts_are_refused_by_their_clients_name(codex_with_only, site, tool, arguments):
    codex_with_only()

    result = site.agent("reader").attempt(tool, app="Codex", **arguments)

    assert result.refused
    assert "Codex's chats cannot be listed or read" in result


def test_chats_that_cannot_be_steered_can_still_be_read(codex_with_only, site, home):
    codex_with_only("transcripts")
    chat, call = CodexChat("Notes", home).with_goal("Ship it", "paused"), site.agent("reader").attempt

    assert f"{chat.id} 'Notes' [idle (closed), " in call("read_chat", app="codex", chat="Notes")
    assert "goal" not in call("list_chats", app="codex").removesuffix(str(home))
    for target in ({"chat": "Notes"}, {"project": str(home)}):
        assert "Codex's chats cannot be steered" in call("send_message", app="codex", text="Hello", **target)


def test_status_and_discover_name_a_client_that_cannot_be_woken(codex_with_only, site, codex):
    codex_with_only()
    codex.join()
    absence = "Codex's idle chats cannot be found or woken."

    assert site.cli("discover", "--table").stdout.splitlines()[-1] == absence
    assert [row["detail"] for row in site.api("waking", "token").json()] == ["1 codex only by the Stop hold", absence]


@pytest.mark.parametrize("verb", [("install", "--no-service"), ("uninstall",)])
def test_a_client_that_cannot_be_wired_is_refused_before_anything_is_written(codex_with_only, home, verb):
    codex_with_only()
    before = set(home.rglob("*"))

    with pytest.raises(Refused, match="Codex has to be wired by hand"):
        call_command(*verb, "--client", "codex", stdout=StringIO())

    assert set(home.rglob("*")) == before


def test_status_notes_a_client_that_cannot_be_wired(codex_with_only, site):
    codex_with_only()

    [check] = diagnosis.sections()["Codex"]

    assert (check.state, check.detail) == ("note", "Codex has to be wired by hand. See `meat-proxy config`.")


def test_a_client_without_dialogs_is_wired_without_them_and_the_person_is_told(codex_with_only, home):
    codex_with_only("installing")

    call_command("install", "--no-service", "--dialogs", "--client", "codex", stdout=(said := StringIO()))

    assert "Codex's own questions cannot be shown on the board" in said.getvalue()
    assert "PreToolUse" in (hooks := (home / ".codex/hooks.json").read_text())
    assert "codex dialog" not in hooks
