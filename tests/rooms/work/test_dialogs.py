"""The edges of native dialogs, with the hooks that the real clients were recorded sending."""

import json

import pytest

from rooms.models import Dialog
from tests.support.cast import in_background, sample
from tests.support.entries import answer, asks_of, dismiss, wait_for_asks
from tests.support.waiting import wait_until

QUESTION = sample("claude", "permission_request_ask_user_question")
PLAN = sample("claude", "permission_request_exit_plan_mode")
TWO = {"questions": [{"question": "First?", "multiSelect": True}, {"question": "Second?"}]}


def open_dialog(chat, recorded, event="PermissionRequest", **fields):
    fields = {"tool_name": recorded["tool_name"], "tool_input": recorded["tool_input"], **fields}
    return in_background(chat.hook_output, event, "dialog", **fields)


def decision(hook):
    return json.loads(hook.result())["hookSpecificOutput"]["decision"]


def test_a_dialog_stands_beside_the_agents_own_ask_which_cannot_clear_it(site, claude):
    claude.call("session_ask", text="Merge?")
    hook = open_dialog(claude, QUESTION)
    _, native = wait_for_asks(site, "claude", "Merge?", "Which db?")
    assert (native["options"], native["detail"]) == (["SQLite", "Postgres"], "- SQLite: small\n- Postgres: big")
    claude.call("session_ask")
    assert asks_of(site, "claude") == [native]
    answer(site, "claude", native, "postgres")
    answered = QUESTION["tool_input"] | {"answers": {"Which db?": "Postgres"}}
    assert decision(hook) == {"behavior": "allow", "updatedInput": answered}
    assert claude.read().texts == []
    assert f"answered #{native['id']} in claude's dialog: Postgres" in claude.call("history")


@pytest.mark.parametrize(("words", "behavior"), [("Approve the plan", "allow"), ("yes", "deny"), ("1", "deny")])
def test_only_the_approve_option_approves_a_plan(site, claude, words, behavior):
    hook = open_dialog(claude.join(), PLAN)
    [ask] = wait_for_asks(site, "claude", "Go ahead with this plan?")
    assert (ask["kind"], ask["detail"]) == ("approve", "# Plan\n1. one")
    answer(site, "claude", ask, words)
    assert decision(hook)["behavior"] == behavior


def test_dismissing_one_question_drops_the_answers_so_far_and_leaves_the_dialog_alone(site, claude):
    hook = open_dialog(claude.join(), QUESTION, tool_input=TWO)
    first, second = wait_for_asks(site, "claude", "First?", "Second?")
    assert "To choose several" in first["detail"]
    answer(site, "claude", first, "a, b")
    dismiss(site, "claude", second)
    assert hook.result() == ""
    assert asks_of(site, "claude") == []


@pytest.mark.parametrize("event", ["PostToolUse", "Stop", "SessionEnd"])
def test_a_dialog_that_closes_in_the_terminal_frees_its_hook_and_says_that_an_answer_came_late(site, claude, event):
    site.configure(hook_wait=0)
    hook = open_dialog(claude.join(), QUESTION, tool_input=TWO)
    first, second = wait_for_asks(site, "claude", "First?", "Second?")
    answer(site, "claude", first, "a")
    claude.hook(event, tool_name="AskUserQuestion", tool_input=TWO | {"answers": {}})
    assert hook.result() == ""
    assert not answer(site, "claude", second, "b").is_success
    assert "An answer did not reach claude" in site.agent("reader").call("history")


def test_a_chat_that_has_not_joined_is_left_alone(site, claude):
    claude.hook("UserPromptSubmit", prompt="Hello")
    assert open_dialog(claude, QUESTION).result() == ""
    assert not Dialog.objects.exists()


@pytest.mark.parametrize(
    "fields",
    [
        {"agent_id": "sub1"},
        {"tool_name": "Bash", "tool_input": {"command": "rm -r src"}},
        {"tool_input": {"questions": "Which?"}},
        {"tool_input": {"questions": [{"question": "Fine?"}, {"question": 7}]}},
        {"tool_input": {"questions": [{"question": "Which?", "options": ["bare"]}]}},
        {"tool_input": {"questions": [{"question": "NUL \0 and \ud800"}]}},
        {"tool_name": "ExitPlanMode", "tool_input": {"plan": "x" * 100_001}},
    ],
)
def test_what_cannot_be_shown_whole_stays_in_the_terminal(site, claude, fields):
    assert open_dialog(claude.join(), QUESTION, **fields).result() == ""
    assert not Dialog.objects.exists()


def test_a_headless_claude_is_not_held_for_a_dialog(site, claude):
    claude.environment["CLAUDE_CODE_SESSION_ATTENDED"] = "0"
    assert open_dialog(claude.join(), QUESTION).result() == ""


@pytest.mark.parametrize("name", ["pre_tool_use_question", "pre_tool_use_question_async"])
def test_a_codex_question_that_no_app_server_could_answer_is_never_offered(site, codex, name):
    assert open_dialog(codex.join(), sample("codex", name), "PreToolUse", tool_use_id="call_1").result() == ""
    wait_until(lambda: Dialog.objects.get().closed_at, "the dialog to be given up")
    assert asks_of(site, "codex") == []
    assert "asks human" not in codex.call("history")
