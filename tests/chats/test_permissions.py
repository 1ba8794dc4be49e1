"""When a person is asked before one chat steers another. The callers here are stand-ins; the windows are real."""

import asyncio

import pytest

from bridge.models import Job
from bridge.steering.order import Order
from bridge.steering.worker.delivery import check_rights
from rooms.refused import Refused
from tests.chats.saved import ClaudeChat, CodexChat
from tests.chats.steering import fact, job_id
from tests.clients.waiting import wait_until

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


def test_a_yes_covers_that_pair_until_the_targets_permissions_grow(desk, worker, caller_in, ember):
    target, other = (ClaudeChat(title, ember).asked("hi") for title in ("Target", "Other"))
    caller = caller_in("workspace-write")

    def send(sender, chat):
        return fact("status", sender.attempt("send_message", app="claude_cli", chat=chat.id, text="go"))

    assert send(caller, target) == ASKED
    window = desk.window()
    assert worker.take()["orders"] == []
    window.answer("yes")
    [order] = wait_until(lambda: worker.take()["orders"], "the confirmed job")

    assert send(caller, target) == LET_THROUGH
    assert send(caller, other) == ASKED
    assert send(caller_in("workspace-write"), target) == ASKED
    target.mode = "bypassPermissions"
    target.asked("more")
    assert send(caller, target) == ASKED
    with pytest.raises(Refused, match="permissions have changed"):
        asyncio.run(check_rights(Order.from_json(order), is_open=True))


def test_a_job_is_not_delivered_to_a_chat_whose_permissions_are_no_longer_understood(worker, caller_in, ember):
    target = CodexChat("Target", ember).may(write=[ember])
    caller_in("workspace-write").attempt("send_message", app="codex", chat=target.id, text="go")
    [order] = worker.take()["orders"]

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

    assert site.api("jobs/take", "token", pid=1, verb="runbridge", holding=[], timeout=0).status_code in (401, 403)
    assert site.api("jobs/finish", "token", pid=1, id=number, reply="forged").status_code in (401, 403)
