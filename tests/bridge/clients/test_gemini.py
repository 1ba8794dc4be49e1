"""What is particular to Gemini CLI, with its recorded payloads and files."""

import json
import re
import shutil

import pytest

from bridge.clients.gemini import launching
from bridge.launching.start import Start
from rooms import clock
from rooms.models import Chat
from tests.support.cast import SAMPLES, in_background, sample
from tests.support.chats.gemini import GeminiChat
from tests.support.waiting import PATIENCE, wait_until

RECORDED_ID = "1c538307-5440-4841-a5bd-ae7b583b996e"


@pytest.fixture
def gemini(site, ember):
    return GeminiChat(site, "gemini", ember).join()


@pytest.fixture
def peer(site, ember):
    return site.agent("peer", ember).join()


def write_rows(file, *rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as stream:
        stream.writelines(json.dumps({"timestamp": clock.now().isoformat(), **row}) + "\n" for row in rows)
    return file


def trouble_of(chat):
    return Chat.objects.values_list("trouble", "trouble_detail").get(session_id=chat.session_id)


def test_its_extra_argument_is_dropped_even_without_hooks(peer):
    assert "No new messages" in peer.call("wait", timeout=0, wait_for_previous=True)


def test_two_chats_that_make_the_same_call_at_once_are_told_apart(site, ember):
    first, second = GeminiChat(site, "a", ember).join(), GeminiChat(site, "b", ember).join()
    arguments = {"room": str(ember), "text": "Hello", "wait": False}
    for chat in (first, second):
        chat.hook("BeforeTool", **chat.using("send", arguments))
    for chat in (first, second):
        chat.call_out("send", arguments)

    assert re.findall(r"(\w+)(?: -> \w+)?: Hello", first.call("history")) == ["a", "b"]


def test_a_missed_hook_does_not_cost_it_its_name(gemini):
    assert not gemini.call_out("wait", {"me": "gemini", "room": gemini.room, "timeout": 0}).refused


def test_a_plain_client_cannot_pass_for_it(site, gemini):
    assert site.agent("gemini", gemini.room).refused("send", text="Hello", wait=False)


@pytest.mark.parametrize(
    "path", ["a.py", "rc/a.py", "@src/a.py", "src/%61.py", "src/../src/a.py", "src/a\0.py", "file://{}/src/a.py"]
)
@pytest.mark.parametrize("claimed", ["src/a.py", "src"])
def test_every_path_by_which_it_would_reach_a_claimed_file_is_denied(gemini, peer, path, claimed):
    peer.claim(claimed)
    assert "claimed by peer" in gemini.try_edit(path.format(gemini.cwd))


def test_a_path_that_leads_to_no_search_is_not_denied(gemini, peer, ember):
    peer.claim("src/a.py")
    assert not gemini.try_edit("a.py", tool="write_file").refused
    (ember / "a.py").write_text("old\n")
    assert not gemini.try_edit("a.py").refused


def test_a_command_is_judged_in_its_own_folder_and_other_servers_are_guarded(gemini, peer):
    peer.claim("src/a.py")
    assert gemini.try_command("sed -i s/old/new/ a.py", dir_path="src").refused
    use = {"tool_name": "mcp_fs_write_file", "mcp_context": {"server_name": "fs", "tool_name": "write_file"}}
    assert gemini.hook("BeforeTool", **use, tool_input={"path": "src/a.py"}).refused


def test_the_model_cannot_pass_a_command_off_as_the_waiter(gemini, peer):
    peer.claim("src/a.py")
    assert gemini.try_command("rm src/a.py", meat_proxy_then={"name": "x"}).refused


def test_a_notice_is_not_spent_on_the_hook_that_drops_it(gemini, peer):
    peer.send("Hello")
    assert gemini.hook_output("BeforeTool", tool_name="read_file", tool_input={}) == ""
    assert "1 new message" in gemini.hook("AfterTool", tool_name="read_file", tool_input={})


def test_mail_that_an_abandoned_wait_took_is_told_of_and_given_again(gemini, peer):
    gemini.confirms = False
    abandoned = gemini.park()
    peer.send("Hello")
    abandoned.result(PATIENCE)
    gemini.confirms = True

    assert "1 new message" in gemini.prompt("Go on")
    assert gemini.read().texts == ["Hello"]
    assert gemini.read().texts == []


def test_a_prompt_ends_the_wait_and_the_hold_that_esc_left(site, gemini, peer):
    site.configure(hook_wait=30)
    abandoned = gemini.park()
    gemini.prompt("Something else")
    assert "This wait is over" in abandoned.result(PATIENCE)

    hold = in_background(gemini.stop)
    wait_until(gemini.is_listening, "the hold")
    gemini.prompt("And another thing")
    assert hold.result(PATIENCE) == ""
    assert Chat.objects.get(session_id=gemini.session_id).busy


def test_the_notice_of_a_hold_that_nobody_heard_is_repeated_at_the_next_prompt(gemini, peer):
    peer.send("Hello")
    assert "1 new message" in gemini.stop()
    assert "1 new message" in gemini.prompt("Where were we?")


def test_a_permission_prompt_is_trouble_until_its_tool_has_run(gemini):
    gemini.hook(
        "Notification", **{key: sample("gemini", "notification_shell")[key] for key in ("notification_type", "details")}
    )
    assert trouble_of(gemini)[0] == "approval"
    gemini.hook("AfterTool", tool_name="run_shell_command", tool_input={"command": "touch made.txt"})
    assert trouble_of(gemini)[0] == ""


@pytest.mark.parametrize(
    ("recorded", "kind", "detail"),
    [
        ("[API Error: You have exhausted your daily quota on this model.]\nWait.", "limit", "daily quota"),
        ("[API Error: Bad thing]", "error", "Bad thing"),
        (None, "error", "no answer"),
    ],
)
def test_a_turn_with_no_answer_is_explained_by_the_transcript(gemini, home, recorded, kind, detail):
    gemini.prompt("Go")
    if recorded:
        gemini.transcript = write_rows(home / "chat.jsonl", {"id": "1", "type": "error", "content": recorded})
    gemini.stop("[no response text]")
    assert (trouble_of(gemini)[0], detail in trouble_of(gemini)[1]) == (kind, True)


@pytest.fixture
def transcript(home):
    (chats := home / ".gemini/tmp/project/chats").mkdir(parents=True)
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {"/code/project": "project"}}))
    return chats.joinpath(shutil.copy(SAMPLES / "gemini/transcript.jsonl", chats / "session-2026-12-29-1c538307.jsonl"))


def test_its_chats_are_listed_and_read(peer, transcript):
    (transcript.parent / "session-broken.jsonl").write_bytes(b'\xff{"sessionId"\n[]\n{"type": 1}\n')
    listed = peer.attempt("list_chats", app="gemini")
    assert (listed.count("\n"), RECORDED_ID in listed, "'/mp listen now'" in listed) == (0, True, True)
    assert "/code/project: 1 chat" in peer.attempt("list_projects", app="gemini")

    told = peer.attempt("read_chat", app="gemini", chat=RECORDED_ID[:8])

    assert (told.count("mcp_meat-proxy_wait"), "Not typed by the person" in told) == (1, True)
    assert "session_context" not in told


def test_what_the_person_rewound_is_left_out_and_what_failed_is_not(peer, transcript):
    write_rows(
        transcript,
        {"id": "r", "type": "user", "content": [{"text": "Regretted"}]},
        {"id": "s", "type": "gemini", "content": "Undone"},
        {"$rewindTo": "r"},
        {"id": "f", "type": "user", "content": [{"text": "Fateful"}]},
        {"$rewindTo": "f"},
        {"id": "e", "type": "error", "content": "[API Error: Bad thing]"},
    )
    told = peer.attempt("read_chat", app="gemini", chat=RECORDED_ID)
    assert [word for word in ("Regretted", "Undone", "Fateful", "Bad thing") if word in told] == [
        "Fateful",
        "Bad thing",
    ]


def test_a_worker_gets_no_more_than_the_persons_settings_give(home):
    (home / ".gemini").mkdir()
    assert [rights.mode for rights in launching.choices(str(home))] == ["default", "plan"]
    (home / ".gemini/settings.json").write_text('// Mine\n{"general": {"defaultApprovalMode": "auto_edit"}}')
    assert [rights.mode for rights in launching.choices(str(home))] == ["auto_edit", "default", "plan"]
    assert launching.arguments(Start("w", str(home), "--yolo", chat_id="1")) == [
        "--session-id=1",
        "--prompt-interactive=--yolo",
    ]
