import pytest

from tests.support.claims.shell import edit, news, run, running


@pytest.fixture
def script(ember, claude, codex):
    """A command that the guard cannot see into."""
    claude.join()

    def write(text):
        (ember / "fix.sh").write_text(text)
        return "sh fix.sh"

    return write


def test_a_script_that_writes_a_claimed_file_is_reported_once_to_both_and_the_board(claude, codex, script):
    codex.claim("src/a.py")
    command = script("echo more >> src/a.py")
    assert "may have changed src/a.py, which codex has claimed" in run(claude, command)
    assert "claude may have changed src/a.py, which you have claimed" in news(codex)
    assert (run(claude, command), news(codex)) == ("", "")
    assert codex.call("history").count("claude may have changed src/a.py, which codex has claimed") == 1


def test_a_script_that_then_fails_is_reported_too(claude, codex, script):
    codex.claim("src/a.py")
    assert "may have changed src/a.py" in run(claude, script("rm src/a.py; exit 1"))


def test_a_patch_that_goes_through_despite_its_denial_is_reported_as_certain(claude, codex):
    claude.claim("src/a.py")
    codex.join()
    patch = "*** Begin Patch\n*** Update File: src/b.py\n*** Update File: src/a.py\n*** End Patch\n"
    use = {"tool_name": "apply_patch", "tool_input": {"command": patch}, "tool_use_id": "call_1"}
    assert "src/a.py is claimed by claude" in codex.hook("PreToolUse", **use)
    assert "that call changed src/a.py, which claude has claimed" in codex.hook("PostToolUse", **use)
    assert "codex changed src/a.py, which you have claimed" in news(claude)
    assert "codex changed src/a.py, which claude has claimed" in claude.call("history")


def test_a_command_that_runs_despite_its_denial_is_reported_as_certain(claude, codex):
    codex.claim("src")
    assert "that call changed src/a.py," in run(claude, "sed -i s/old/newer/ src/a.py", obedient=False)
    assert "another chat (claude " in news(codex)


def test_new_files_in_a_claimed_folder_count_but_ignored_ones_do_not(claude, codex, ember, script):
    (ember / ".gitignore").write_text("dist/\n")
    codex.claim("src")
    assert run(claude, script("mkdir src/dist src/__pycache__; touch src/dist/a.js src/__pycache__/a.pyc")) == ""
    assert "may have changed src/c.py," in run(claude, script("touch src/c.py"))


def test_what_the_holder_changes_during_anothers_long_command_is_not_blamed_on_it(claude, codex):
    codex.claim("src")
    with running(claude, "make test") as told:
        edit(codex, "src/a.py")
        run(codex, "sed -i s/old/newer/ src/b.py")
    assert (told, news(codex)) == ([], "")


def test_a_command_that_only_reads_is_never_blamed(claude, codex, ember):
    codex.claim("src")
    with running(claude, "sleep 30; tail -n 5 src/a.py | wc -l") as told:
        (ember / "src/a.py").write_text("saved from the person's editor")
    assert told == []


def test_another_servers_tool_is_watched_too(claude, codex, ember):
    codex.claim("src/a.py")
    use = {"tool_name": "mcp__files__write", "tool_input": {}, "tool_use_id": "call_1"}
    claude.hook("PreToolUse", **use)
    (ember / "src/a.py").write_text("something else")
    assert "may have changed src/a.py" in claude.hook("PostToolUse", **use)


def test_a_holder_without_hooks_is_told_in_its_mail(site, claude, ember, script):
    bot = site.agent("bot", ember)
    bot.claim(ember / "src/a.py")
    run(claude, script("echo more >> src/a.py"))
    assert "claude may have changed src/a.py" in bot.read()


def test_two_chats_editing_one_unclaimed_file_are_both_told_once(claude, codex):
    codex.join()
    assert edit(claude, "src/a.py") == ""
    assert "you and another chat (claude " in edit(codex, "src/a.py")
    assert "you and codex have both edited src/a.py in the last 5m" in news(claude)
    assert edit(claude, "src/a.py") + edit(codex, "src/a.py") == ""


def test_edits_far_apart_or_by_a_chat_that_has_ended_are_no_collision(site, claude, codex):
    edit(claude, "src/a.py")
    site.advance(minutes=6)
    assert edit(codex, "src/a.py") == ""
    codex.end("clear")
    assert edit(claude, "src/a.py") == ""


def test_a_file_handed_over_by_a_claim_is_no_collision(claude, codex):
    claude.claim("src/a.py")
    edit(claude, "src/a.py")
    claude.call("release")
    assert edit(codex, "src/a.py") == ""
