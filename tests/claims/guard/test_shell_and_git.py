import pytest

from claims.guard import calls
from tests.support.claims.shell import ask, edit, run
from tests.support.servers import git

HEREDOC = "python3 - <<'EOF'\nopen('src/a.py', 'w').write('new')\nEOF"


def test_an_agent_denied_an_edit_cannot_make_it_through_the_shell(claude, codex, ember):
    codex.claim("src/a.py")
    for command in ("sed -i s/old/new/ src/a.py", HEREDOC):
        denial = run(claude, command)
        assert denial.refused
        assert "src/a.py is claimed by codex in ember for 20m more" in denial
    assert run(claude, "cat src/a.py") == ""
    assert run(claude, "sed -i s/old/new/ src/b.py") == ""
    assert [(ember / "src" / name).read_text() for name in ("a.py", "b.py")] == ["old\n", "new\n"]


def test_the_holders_own_commands_are_allowed(claude, codex):
    codex.claim("src/a.py")
    claude.claim("README.md")
    assert run(codex, "sed -i s/old/new/ src/a.py && git add -A && git reset --hard") == ""


def test_commands_are_read_only_while_there_is_a_claim(claude, codex, monkeypatch):
    read, effects_of = [], calls.effects_of
    monkeypatch.setattr(calls, "effects_of", lambda command, *rest: read.append(command) or effects_of(command, *rest))
    ask(claude, "echo nobody holds anything")
    codex.claim("src/a.py")
    ask(claude, "echo codex does")
    assert read == ["echo codex does"]


def test_a_path_through_a_link_or_the_home_folder_is_still_the_claimed_one(claude, codex, ember, home):
    (home / "link").symlink_to(ember)
    codex.claim("src/a.py")
    claude.cwd = str(home / "link")
    assert ask(claude, "rm -r src").refused
    assert ask(claude, "echo new >> ~/link/src/a.py").refused


def test_a_shell_call_with_odd_input_is_allowed(claude, codex):
    codex.claim("src/a.py")
    for tool_input in ({}, {"command": 5}, "rm src/a.py"):
        assert claude.hook("PreToolUse", tool_name="Bash", tool_input=tool_input) == ""
    assert claude.hook("PreToolUse", tool_name="Bash", tool_input={"command": "rm src/a.py"}, cwd="") == ""


NARROWER = {
    "git reset --hard": "git restore -- <your files>",
    "git checkout -- .": "git restore -- <your files>",
    "git restore src/a.py": "git restore -- <your files>",
    "git stash": "git stash push -- <your files>",
    "git clean -fd": "git clean -f -- <your files>",
    "git add -A": "git add -- <your files>",
    "git commit -am Everything": "git commit -m <message> -- <your files>",
}


def test_git_may_not_sweep_up_a_holders_work_and_the_narrower_command_may_run(claude, codex, ember):
    codex.claim("src/a.py", "src/new.py")
    edit(codex, "src/a.py")
    edit(codex, "src/new.py")
    for command, narrower in NARROWER.items():
        denial = ask(claude, command)
        assert denial.refused
        assert "claimed by codex" in denial
        assert f"`{narrower}`" in denial
        assert ask(claude, narrower.replace("<your files>", "src/b.py").replace("<message>", "Mine")) == ""
    assert run(claude, "git status") == ""


def test_git_is_left_alone_once_the_claimed_work_is_committed(claude, codex, ember):
    codex.claim("src/a.py")
    edit(codex, "src/a.py")
    git(ember, "commit", "-qam", "The person's own git fires no hook")
    edit(claude, "src/b.py")
    assert [command for command in NARROWER if ask(claude, command)] == []


def test_a_plain_commit_may_not_take_what_the_holder_has_staged(claude, codex, ember):
    codex.claim("src/a.py")
    edit(codex, "src/a.py")
    assert not ask(claude, "git commit -m Mine").refused
    git(ember, "add", "src/a.py")
    assert ask(claude, "git commit -m Mine").refused
    assert not ask(claude, "git restore --staged src/a.py && git commit -m Mine").refused


@pytest.mark.parametrize("where", ["../ember.worktrees/feat/x", ".claude/worktrees/x"])
def test_the_same_file_in_another_worktree_is_a_warning_and_not_a_block(site, codex, ember, where):
    git(ember, "worktree", "add", "-qb", "feat/x", where)
    claude = site.chat("claude", (ember / where).resolve())
    codex.claim(".", "src/a.py")
    edit(codex, "src/a.py")
    warning = f"codex has claimed src/a.py in another worktree, {ember}."
    assert warning in edit(claude, "src/a.py")
    assert edit(claude, "src/a.py") == ""
    assert warning in claude.claim("src/a.py")
    assert run(claude, "sed -i s/old/new/ src/a.py; git reset --hard") == ""
    assert ask(claude, f"git -C {ember} reset --hard").refused
