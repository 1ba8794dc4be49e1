"""A home and clients that a release has wired, after the package under them is replaced by this one."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

from meatproxy_site.api import server as running_server
from tests.support.cast import http
from tests.support.faults import wiring
from tests.support.installed_hooks import run
from tests.support.installing.machine import Machine, read
from tests.support.servers import DATABASE, new_repository
from tests.support.waiting import wait_until

OLDEST = wiring.KEPT / "0.1.0.json.gz"


@pytest.fixture
def machine(home):
    machine = Machine(home)
    machine.settings["MEATPROXY_DATABASE_URL"] = ""
    yield machine
    machine.switch_off()


def handlers_in(file):
    """By the position under which Codex keeps its trust."""
    events = read(file)["hooks"]
    return {(event, at): group for event in events for at, group in enumerate(events[event])}


def assert_guarded(machine, ember):
    """Through the line that each client's settings hold."""
    for client, file in (("claude", machine.claude_settings), ("codex", machine.codex_hooks)):
        chat, [handler] = machine.chat(client, ember), handlers_in(file)["PreToolUse", 1]["hooks"]
        payload = json.dumps(chat.payload("PreToolUse", **chat.editing("src/a.py")))
        assert b"claimed by holder" in run(handler["command"], payload.encode())[1]


@pytest.mark.parametrize("kept", sorted({OLDEST, *wiring.KEPT.iterdir()}), ids=lambda file: file.name)
def test_it_works_as_it_is_and_after_install_and_uninstall_gives_the_files_back(machine, kept):
    ember = new_repository(machine.user.parent / "ember")
    wiring.prepare(machine)
    theirs = machine.files()
    wiring.lay(kept, machine)
    database = Path(__file__).with_name("databases") / kept.name.replace(".json", ".db")
    (machine.home / DATABASE).write_bytes(gzip.decompress(database.read_bytes()))
    trusted = handlers_in(machine.codex_hooks)

    # The next login starts this version from that release's unit.
    subprocess.run([machine.programs / "systemctl", "enable", "--now", "meat-proxy"], env=machine.env, check=True)
    wait_until(machine.is_up, "the server")
    machine.agent("holder", ember).claim(ember / "src/a.py")
    assert_guarded(machine, ember)
    entry = read(machine.claude_state)["mcpServers"]["meat-proxy"]
    headers = entry.get("headers") or json.loads(run(entry["headersHelper"], b"")[1])
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"accept": machine.headers["accept"]}
    assert '"send"' in http.post(entry["url"], json=listing, headers=headers | accept).text
    commit = ["git", "-C", ember, "-c", "user.name=T", "-c", "user.email=t@example.invalid", "commit", "--allow-empty"]
    done = subprocess.run([*commit, "-m", "Go"], env=machine.env | {"CLAUDECODE": "1"}, capture_output=True, check=True)
    assert b"The commit message was not reviewed" in done.stderr  # It got as far as looking for a window.
    assert all(failure.endswith("Run `meat-proxy install`.") for failure in machine.failures().values())

    machine.run("install")
    assert machine.failures() == {}
    assert trusted.items() <= handlers_in(machine.codex_hooks).items()
    assert machine.holders_of_the_token() == []
    assert_guarded(machine, ember)

    machine.run("review", "--remove", "--global")
    machine.run("uninstall")
    assert machine.files() == theirs


def test_a_verb_that_fails_on_the_server_from_before_an_upgrade_says_so(site, monkeypatch):
    def complaint():
        return site.cli("receipt", "--me", "claude", "7").stderr

    refusal = complaint()
    assert "upgraded" not in refusal
    monkeypatch.setitem(running_server.FINGERPRINT, "code", "older")
    assert complaint().startswith(
        f"{refusal}Meat Proxy was upgraded after the server started. Run `meat-proxy install`"
    )
