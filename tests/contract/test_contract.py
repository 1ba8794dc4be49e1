"""Tools, commands, settings and routes are promises."""

import json

import pytest

from tests.contract import write
from tests.support.cast import http


@pytest.fixture
def snapshot(site):
    """Imported late, so that the tools are registered by the server and with its settings."""
    from tests.contract import snapshot

    return snapshot


def test_the_snapshot_and_the_reference_pages_are_what_the_code_says(snapshot):
    for file, text in write.generated().items():
        assert file.read_text(encoding="utf-8") == text, f"{file.name} is out of date: run `make docs`"


def test_nothing_that_was_released_is_changed_or_removed_unannounced(snapshot):
    released = sorted(snapshot.RELEASED.glob("*.json"))
    assert released
    removed = snapshot.announced_removals(snapshot.CHANGELOG.read_text(encoding="utf-8"))
    ever_promised = set()
    for file in released:
        promised = json.loads(file.read_text())
        ever_promised |= promised.keys()
        kept = {name: fact for name, fact in promised.items() if name not in removed}
        assert list(snapshot.broken(kept, snapshot.take())) == [], f"promised in {file.stem}"
    assert removed <= ever_promised - snapshot.take().keys(), "CHANGELOG.md names a removal that did not happen"


@pytest.mark.parametrize(
    ("line", "removed"),
    [
        ("- Removed: `meat-proxy compact --channel`. Use `--room`.", {"meat-proxy compact: --channel"}),
        ("- Removed: `tool send: key`. Leave it out.", {"tool send: key"}),
        ("- Removed: `meat-proxy compact --channel`.", set()),
        ("- `meat-proxy compact --channel` is faster.", set()),
    ],
)
def test_a_removal_counts_only_where_the_changelog_names_it_with_its_upgrade_step(snapshot, line, removed):
    assert snapshot.announced_removals(f"# Changelog\n\n{line}\n") == removed


def test_the_snapshot_holds_what_a_client_is_offered(site, snapshot):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    listed = http.post(f"{site.url}/mcp", json=request, headers=site.headers).json()["result"]["tools"]
    offered = {f"tool {tool['name']}: {name}" for tool in listed for name in tool["inputSchema"]["properties"]}
    assert offered == {
        name for name in snapshot.take() if name.startswith("tool ") and ": " in name and "." not in name
    }


@pytest.mark.parametrize(
    ("name", "change", "breaks"),
    [
        ("tool send: key", None, True),
        ("route /healthz", None, True),
        ("tool send: timeout", {"default": 60}, True),
        ("tool send: timeout", {"type": "integer"}, True),
        ("tool send: to", {"required": True}, True),
        ("tool send: to", {"choices": ["*"]}, True),
        ("tool run_with_secret: via", {"choices": ["env"]}, True),
        ("meat-proxy open: --browser", {"required": True}, True),
        ("setting port", {"default": 9000}, True),
        ("setting backends", {"default": ["tk", "exec"]}, True),
        ("meat-proxy open: --browser", {"required": False}, False),
        ("tool read_chat", {"readOnlyHint": True}, True),
        ("tool history", {"readOnlyHint": False}, False),
        ("tool to_come: text", {"required": True}, False),
        ("tool send: room", {"required": False}, False),
        ("tool run_with_secret: via", {"choices": ["stdin", "env", "file"]}, False),
    ],
)
def test_a_removal_or_a_change_breaks_a_promise_and_an_addition_does_not(snapshot, name, change, breaks):
    promised = json.loads(snapshot.CURRENT.read_text())
    offered = dict(promised)
    was = offered.pop(name, {})
    offered |= {name: was | change} if change else {}
    assert bool(list(snapshot.broken(promised, offered))) == breaks


@pytest.mark.parametrize(("arguments", "code"), [(["who"], 0), (["retire", "nobody"], 1), (["who", "--nonsense"], 2)])
def test_the_exit_codes_are_those_on_the_page(site, home, arguments, code):
    assert site.cli(*arguments, cwd=home).returncode == code
