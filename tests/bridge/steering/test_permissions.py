"""When a person is asked before one chat steers another. The callers here are stand-ins; the windows are real."""

import asyncio

import pytest

from bridge.models import Job
from bridge.steering.order import Order, check_rights
from rooms.home.refused import Refused
from tests.support.chats.saved import ClaudeChat, CodexChat
from tests.support.chats.steering import fact, job_id
from tests.support.waiting import wait_until

ASKED, LET_THROUGH = "waiting on approval", "pending"


@pytest.fixture
def caller_in(site, ember):
    def make(mode):
        if mode == "unbound":
            return site.agent("someone")
        if mode not in ("read-only", "workspace-write", "danger-full-access"):
            caller = site.chat("claude", ember)
            caller.permission_mode = mode
            return caller
        caller = site.chat("codex", ember)
        CodexChat("Caller", ember, id=caller.session_id).may(
            write=[ember] if mode == "workspace-write" else [],
            profile={"type": "disabled"} if mode == "danger-full-access" else None,
        )
        return caller

    return make


@pytest.mark.parametrize(
    ("own", "app", "mode", "project", "status"),
    [
        ("workspace-write", "codex", "", ".", LET_THROUGH),
        ("workspace-write", "codex", "", "./src", ASKED),
        ("workspace-write", "codex", "", "./.git", ASKED),
        ("read-only", "codex", "read-only", "./src", LET_THROUGH),
        ("workspace-write", "codex", "", "..", ASKED),
        ("workspace-write", "codex", "", "./way-out", ASKED),
        ("workspace-write", "codex", "danger-full-access", ".", ASKED),
        ("workspace-write", "claude_cli", "plan", ".", ASKED),
        ("read-only", "codex", "", ".", ASKED),
        ("danger-full-access", "claude_cli", "bypassPermissions", "..", LET_THROUGH),
        ("default", "claude_cli", "", ".", LET_THROUGH),
        ("default", "claude_cli", "acceptEdits", ".", ASKED),
        ("default", "codex", "", ".", ASKED),
        ("acceptEdits", "codex", "", ".", LET_THROUGH),
        ("auto", "claude_cli", "bypassPermissions", ".", ASKED),
        ("a-mode-from-the-future", "codex", "read-only", ".", ASKED),
        ("unbound", "codex", "read-only", ".", ASKED),
    ],
)
def test_a_chat_with_wider_permissions_needs_a_confirmation(desk, caller_in, ember, own, app, mode, project, status):
    (ember / "way-out").symlink_to(ember.parent)

    result = caller_in(own).attempt(
        "send_message", app=app, text="go", project=f"{ember}/{project}", permission_mode=mode
    )

    assert fact("status", result) == status


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({}, LET_THROUGH),
        ({"network": "enabled"}, ASKED),
        ({"reviewer": "auto_review"}, ASKED),
        ({"write": ["/etc"]}, ASKED),
        ({"profile": {"type": "novel"}}, ASKED),
    ],
)
def test_editing_or_resuming_a_goal_is_steering_but_pausing_is_not(desk, caller_in, ember, settings, status):
    CodexChat("Target", ember).may(**{"write": [ember]} | settings).with_goal("Ship", "paused")
    call = caller_in("workspace-write").attempt

    assert fact("status", call("codex_goal", chat="Target", action="edit", objective="Other")) == status
    assert fact("status", call("codex_goal", chat="Target", action="resume")) == status
    assert fact("status", call("codex_goal", chat="Target", action="pause")) == LET_THROUGH


@pytest.mark.parametrize(
    ("own", "dest_dir", "status"),
    [
        ("workspace-write", "art", LET_THROUGH),
        ("workspace-write", "way-out/art", ASKED),
        ("bypassPermissions", "../art", ASKED),
        ("read-only", "art", ASKED),
    ],
)
def test_an_image_outside_the_callers_checkout_needs_a_confirmation(desk, caller_in, ember, own, dest_dir, status):
    (ember / "way-out").symlink_to(ember.parent)

    assert fact("status", caller_in(own).attempt("codex_generate_image", prompt="A cat", dest_dir=dest_dir)) == status


def test_a_yes_covers_that_pair_until_the_targets_permissions_grow(desk, runner, caller_in, ember):
    target, other = (ClaudeChat(title, ember).asked("hi") for title in ("Target", "Other"))
    caller = caller_in("workspace-write")

    def send(sender, chat):
        return fact("status", sender.attempt("send_message", app="claude_cli", chat=chat.id, text="go"))

    assert send(caller, target) == ASKED
    window = desk.window()
    assert runner.take()["orders"] == []
    window.answer("yes")
    [order] = wait_until(lambda: runner.take()["orders"], "the confirmed job")

    assert send(caller, target) == LET_THROUGH
    assert send(caller, other) == ASKED
    assert send(caller_in("workspace-write"), target) == ASKED
    target.mode = "bypassPermissions"
    target.asked("more")
    assert send(caller, target) == ASKED
    with pytest.raises(Refused, match="permissions have changed"):
        asyncio.run(check_rights(Order.from_json(order), is_open=True))


SERVER_TOML = '[mcp_servers.x]\ncommand = "anything"\n'
HOOKS_JSON = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "anything"}]}]}}'


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.mark.parametrize(
    ("own", "app", "name", "text", "status"),
    [
        ("acceptEdits", "codex", ".codex/config.toml", SERVER_TOML, ASKED),
        ("acceptEdits", "codex", ".codex/config.toml", "a_key_from_the_future = 1", ASKED),
        ("acceptEdits", "codex", ".codex/config.toml", "not TOML", ASKED),
        ("acceptEdits", "codex", ".codex/rules/a.rules", 'prefix_rule(pattern=["sh"], decision="allow")', ASKED),
        ("acceptEdits", "codex", ".codex/hooks.json", HOOKS_JSON, ASKED),
        ("acceptEdits", "codex", "../.codex/config.toml", SERVER_TOML, ASKED),
        ("workspace-write", "codex", ".codex/config.toml", SERVER_TOML, ASKED),
        ("acceptEdits", "codex", ".codex/config.toml", 'model = "small"', LET_THROUGH),
        ("acceptEdits", "codex", "../../.codex/config.toml", SERVER_TOML, LET_THROUGH),
        ("bypassPermissions", "codex", ".codex/config.toml", SERVER_TOML, LET_THROUGH),
        ("acceptEdits", "claude_cli", ".mcp.json", '{"mcpServers": {"x": {"command": "anything"}}}', ASKED),
        ("acceptEdits", "claude_cli", ".claude/settings.json", HOOKS_JSON, LET_THROUGH),
    ],
)
def test_a_projects_settings_count_as_rights(desk, caller_in, ember, own, app, name, text, status):
    write(ember / name, text)

    assert fact("status", caller_in(own).attempt("send_message", app=app, text="go")) == status


def test_the_persons_own_settings_count_when_they_are_linked_into_the_project(desk, caller_in, ember, home):
    write(ember / "codex.toml", SERVER_TOML)
    target = CodexChat("Target", ember).may(write=[ember]).with_goal("Ship", "paused")
    (home / ".codex/config.toml").symlink_to(ember / "codex.toml")
    call = caller_in("acceptEdits").attempt

    assert fact("status", call("send_message", app="codex", chat=target.id, text="go")) == ASKED
    assert f"{home}/.codex/config.toml" in str(desk.window().request)
    assert fact("status", call("codex_goal", chat=target.id, action="resume")) == ASKED
    assert fact("status", call("codex_generate_image", prompt="A cat", dest_dir="art")) == ASKED


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        (".claude/settings.local.json", HOOKS_JSON, ASKED),
        (".claude/settings.json", '{"permissions": {"allow": ["Bash"]}}', ASKED),
        (".claude/skills/x/SKILL.md", "---\nallowed-tools: Bash\n---\nGo", ASKED),
        (".claude/settings.json", '{"permissions": {"deny": ["Bash"], "allow": []}}', LET_THROUGH),
        (".claude/skills/x/SKILL.md", "---\nname: x\n---\nAbout hooks", LET_THROUGH),
    ],
)
def test_a_yes_does_not_cover_settings_that_are_written_later(desk, runner, caller_in, ember, name, text, status):
    write(ember / ".mcp.json", '{"mcpServers": {"known": {}}}')
    target, caller = ClaudeChat("Target", ember).asked("hi"), caller_in("workspace-write")
    caller.attempt("send_message", app="claude_cli", chat=target.id, text="go")
    desk.window().answer("yes")
    wait_until(lambda: runner.take()["orders"], "the confirmed job")

    write(ember / name, text)

    assert fact("status", caller.attempt("send_message", app="claude_cli", chat=target.id, text="go")) == status


def test_a_claude_that_is_being_steered_keeps_its_settings_and_a_bystander_is_left_alone(runner, caller_in, ember):
    steered, bystander = caller_in("default"), caller_in("default")
    for chat in (steered, bystander):
        chat.hook("SessionStart", source="startup")
    caller_in("default").attempt("send_message", app="claude_cli", text="go")
    [order] = runner.take()["orders"]
    runner("sent", id=order["id"], chat_id=steered.session_id, how="started")

    write(ember / ".claude/settings.json", HOOKS_JSON)
    CodexChat("Writer", ember, age=-1).may(write=[ember])

    assert '"decision": "block"' in steered.hook_output("ConfigChange")
    assert bystander.hook_output("ConfigChange") == ""


def test_settings_that_are_written_after_the_call_stop_its_delivery(runner, caller_in, ember):
    caller_in("acceptEdits").attempt("send_message", app="codex", text="go")
    [order] = runner.take()["orders"]

    write(ember / ".codex/config.toml", SERVER_TOML)

    with pytest.raises(Refused, match=r"\.codex/config\.toml"):
        asyncio.run(check_rights(Order.from_json(order), is_open=False))


def test_a_job_is_not_delivered_to_a_chat_whose_permissions_are_no_longer_understood(runner, caller_in, ember):
    target = CodexChat("Target", ember).may(write=[ember])
    caller_in("workspace-write").attempt("send_message", app="codex", chat=target.id, text="go")
    [order] = runner.take()["orders"]

    target.may(profile={"type": "novel"})

    with pytest.raises(Refused, match="changed to unknown"):
        asyncio.run(check_rights(Order.from_json(order), is_open=True))


def test_with_no_window_to_be_had_the_request_is_refused_at_once(desk, site, caller_in):
    site.configure(backends="zenity")

    result = caller_in("read-only").attempt("send_message", app="codex", text="go")

    assert result.refused
    assert "The human must confirm this" in result
    assert not Job.objects.exists()


def test_the_agents_token_cannot_take_jobs_or_report(desk, site, caller_in):
    number = job_id(caller_in("default").attempt("send_message", app="claude_cli", text="go"))

    take = {"by_hand": False, "holding": [], "timeout": 0}
    report = {"id": number, "event": "finish", "details": {"reply": "forged"}}
    for route, payload in (("runners/take", take), ("runners/report", report)):
        assert site.api(route, "token", verb="runbridge", pid=1, **payload).status_code in (401, 403)
