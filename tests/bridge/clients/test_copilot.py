"""What is particular to Copilot CLI, with its recorded payloads and files."""

import json
import shutil

import pytest

from bridge.clients.copilot import launching, troubles
from bridge.launching.start import Start
from bridge.steering.rights import Level
from rooms import clock
from rooms.core.tools import declared, pre_approved
from rooms.models import Chat
from tests.support.cast import SAMPLES, in_background
from tests.support.chats.copilot import CopilotChat
from tests.support.waiting import PATIENCE, wait_until

RECORDED_ID = "6653c8b8-ac34-4165-9873-1b33becff7e7"
PATCH = "*** Begin Patch\n*** Update File: b.py\n*** Move to: src/a.py\n@@\n-one\n+two\n*** End Patch\n"


@pytest.fixture
def copilot(site, ember):
    return CopilotChat(site, "copilot", ember).join()


@pytest.fixture
def peer(site, ember):
    return site.agent("peer", ember).join()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(tmp_path))
    return tmp_path


def recorded(name):
    payload = json.loads((SAMPLES / "copilot/hooks" / f"{name}.json").read_text())
    return {key: value for key, value in payload.items() if key not in ("sessionId", "cwd")}


def row_of(chat):
    return Chat.objects.get(session_id=chat.session_id)


def test_only_the_pre_approved_tools_are_approved(copilot):
    def is_approved(tool):
        return copilot.verdict("preToolUse", toolName=tool, toolArgs={}).get("permissionDecision") == "allow"

    tools = [*(f"meat-proxy-{name}" for name in declared()), "bash", "send", "other-send", "meat-proxy-two-send"]
    assert set(filter(is_approved, tools)) == {f"meat-proxy-{name}" for name in pre_approved()}


def test_an_approval_is_kept_when_the_hook_also_has_news(copilot):
    copilot.hook("preCompact", trigger="auto")
    verdict = copilot.verdict("preToolUse", toolName="meat-proxy-wait", toolArgs={})
    assert (verdict["permissionDecision"], "you are copilot" in verdict["additionalContext"]) == ("allow", True)


def test_another_servers_call_is_not_marked(copilot):
    assert copilot.verdict("preMcpToolCall", serverName="meat", toolName="proxy-send", arguments={}) == {}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create", {"path": "src/a.py", "file_text": ""}),
        ("edit", json.dumps({"path": "src/a.py"})),
        ("str_replace_editor", {"command": "insert", "path": "src/a.py"}),
        ("apply_patch", PATCH),
        ("apply_patch", {"input": PATCH}),
        ("write_bash", {"shellId": "0", "input": "rm src/a.py{enter}"}),
        ("powershell", {"command": r"(gi src\a.py).Delete()"}),
        ("write_powershell", {"shellId": "0", "input": r"ri src\a.py{enter}"}),
        ("my-files-write_file", {"path": "src/a.py"}),
    ],
)
def test_each_way_to_write_a_claimed_file_is_denied(copilot, peer, tool, arguments):
    peer.claim("src/a.py")
    assert "claimed by peer" in copilot.hook("preToolUse", toolName=tool, toolArgs=arguments)


def test_it_may_view_a_claimed_file(copilot, peer):
    peer.claim("src/a.py")
    for tool in ("view", "str_replace_editor"):
        assert not copilot.hook("preToolUse", toolName=tool, toolArgs={"command": "view", "path": "src/a.py"}).refused


def test_a_subagent_shares_its_chats_claims_and_is_never_held(site, copilot, peer):
    site.configure(hook_wait=30)
    copilot.claim("src/a.py")
    peer.send("For the chat", to="copilot")
    helper = copilot.subagent("helper")

    assert not helper.try_edit("src/a.py").refused
    assert not helper.subagent("its-helper").try_edit("src/a.py").refused
    assert helper.stop() == ""
    assert Chat.objects.filter(client="copilot").count() == 1
    assert copilot.read().texts == ["For the chat"]


def test_a_message_over_its_limit_comes_alone_and_it_is_told_to_read_the_file(copilot, peer):
    peer.send(longest := "a" * 30_000)
    peer.send("Next")
    assert copilot.read().texts == [longest]
    assert "Read all of the saved file" in copilot.hook("postToolUse", **recorded("post_tool_use_mcp_too_large"))
    assert copilot.read().texts == ["Next"]


def test_in_a_terminal_it_is_not_held_and_its_waiter_ends_with_a_notice(site, copilot, peer):
    site.configure(hook_wait=30)
    copilot.environment["COPILOT_LOADER_PID"] = "1"
    assert copilot.stop() == ""
    waiter = in_background(lambda: copilot.hook_output("rewake", handler="rewake"))
    wait_until(lambda: row_of(copilot).waiter, "the waiter")
    peer.send("Canary", to="copilot")
    notice = waiter.result(PATIENCE)
    assert ("1 new message" in notice, "Canary" in notice) == (True, False)


def test_a_headless_run_gets_no_waiter(copilot):
    assert copilot.hook_output("rewake", handler="rewake") == ""


def test_its_hooks_show_a_prompt_and_a_quota_but_not_a_retry(copilot):
    copilot.hook("notification", **recorded("notification_shell_completed"))
    copilot.hook("errorOccurred", errorContext="model_call", recoverable=True, error={"message": "Overloaded"})
    assert row_of(copilot).trouble == ""
    copilot.hook("notification", **recorded("notification_permission_prompt"))
    assert row_of(copilot).trouble == "approval"
    copilot.hook("postToolUse", **recorded("post_tool_use_bash"))
    assert row_of(copilot).trouble == ""
    copilot.hook("errorOccurred", **recorded("error_occurred_429"))
    assert (row_of(copilot).trouble, row_of(copilot).trouble_detail) == ("limit", "Quota exceeded.")


def test_its_transcript_shows_that_it_has_given_up(folder, copilot):
    copilot.environment["COPILOT_HOME"] = str(folder)
    copilot.prompt("Go on")
    rows = [("assistant.turn_start", {}), ("session.error", {"errorType": "query", "message": "Overloaded"})]
    (file := folder / "session-state" / copilot.session_id / "events.jsonl").parent.mkdir(parents=True)
    at = clock.now().isoformat()
    file.write_text("".join(json.dumps({"type": kind, "data": data, "timestamp": at}) + "\n" for kind, data in rows))

    record = troubles.record_of(row_of(copilot))

    assert (record.failure.kind, record.failure.detail, record.at.isoformat()) == ("error", "Overloaded", at)


def test_a_recorded_chat_is_listed_and_read(folder, peer):
    shutil.copytree(SAMPLES / "copilot", folder / "session-state" / RECORDED_ID)

    listed = peer.attempt("list_chats", app="copilot")
    read = peer.attempt("read_chat", app="copilot", chat=RECORDED_ID)

    assert all(part in listed for part in (RECORDED_ID, "hello", "/home/dev/project"))
    assert all(part in read for part in ("done0", "[Not typed by the person]", "half typed", "interrupted"))
    assert peer.attempt("read_chat", app="copilot", chat=f"../session-state/{RECORDED_ID}/..").refused


def test_a_launch_cannot_pass_for_a_flag():
    assert launching.arguments(Start("ada", "/", "--yolo", chat_id="c")) == ["--session-id=c", "--interactive=--yolo"]
    resumed = Start("ada", "/", "--allow-all", chat_id="c", resumes=True)
    assert launching.arguments(resumed) == ["--resume=c", "--interactive=--allow-all"]


def test_a_launch_has_the_rights_of_the_persons_settings(folder, ember):
    assert [rights.level for rights in launching.choices(str(ember))] == [Level.ASKS]
    (folder / "settings.json").write_text('// Mine\n{"defaultPermissionMode": "allow-all"}')
    assert [rights.level for rights in launching.choices(str(ember))] == [Level.ANYTHING]
