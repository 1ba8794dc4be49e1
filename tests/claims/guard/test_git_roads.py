"""Git's ways to destroy work that need more than one plain checkout to show, and the guard short of time."""

import os
import shutil

import pytest

from claims.guard import inspection
from tests.support.claims.project import write
from tests.support.claims.shell import ask, edit
from tests.support.servers import git, new_repository

SHIPPED_PATIENCE_S = inspection.PATIENCE_S


def denied(chat, *commands):
    return [command for command in commands if ask(chat, command).refused]


def allowed(chat, *commands):
    return [command for command in commands if not ask(chat, command).refused]


@pytest.mark.parametrize("where", ["../x", ".claude/worktrees/x"])
def test_a_worktree_with_a_claim_in_it_may_not_be_removed(site, claude, ember, where):
    git(ember, "worktree", "add", "-qb", "x", where)
    git(ember, "worktree", "add", "-qb", "y", "../y")
    codex = site.chat("codex", (ember / where).resolve())
    codex.claim("src/a.py")
    edit(codex, "src/a.py")
    removals = [f"git worktree remove --force {where}", "git worktree remove -f x", f"git worktree move {where} ../z"]
    assert allowed(claude, *removals, f"git --work-tree={where} checkout -f main -- .") == []
    assert denied(claude, "git worktree remove --force ../y", "git worktree prune", "git clean -fd", "git add -A") == []
    assert ask(claude, "git clean -ffd").refused == where.startswith(".claude")

    claude.cwd = codex.cwd
    assert claude.hook("PreToolUse", tool_name="ExitWorktree", tool_input={"action": "remove"}).refused
    assert not claude.hook("PreToolUse", tool_name="ExitWorktree", tool_input={"action": "keep"}).refused


@pytest.mark.parametrize("claimed", ["vendor/lib/src/a.py", "vendor/lib", "vendor"])
def test_work_in_a_submodule_is_guarded_from_the_checkout_around_it(claude, codex, ember, home, claimed):
    library = new_repository(home / "code" / "lib")
    git(ember, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/lib")
    git(ember, "commit", "-qm", "Add the library")
    codex.claim(claimed)
    edit(codex, "vendor/lib/src/a.py")
    harmful = (
        "git reset --hard --recurse-submodules",
        "git -c submodule.recurse reset --hard",
        "git checkout -f --recurse-submodules",
        "git restore --recurse-submodules .",
        "git submodule update --force",
        "git submodule deinit -f --all",
        "git submodule foreach --recursive git reset --hard",
        "git submodule -q foreach 'git checkout -- . && git clean -fd'",
        "git rm -rf vendor/lib",
    )
    assert allowed(claude, *harmful) == []
    harmless = ("git reset --hard", "git submodule update --init", "git submodule foreach git status", "git clean -fdx")
    assert denied(claude, *harmless, "git restore --recurse-submodules src", "git stash") == []
    git(ember, "config", "submodule.recurse", "true")
    assert denied(claude, "git reset --hard", "git reset --hard --no-recurse-submodules") == ["git reset --hard"]


@pytest.mark.parametrize(
    ("settings", "command"),
    [
        ({"rebase.autoStash": "true"}, "git rebase main"),
        ({"rebase.autoStash": "yes", "pull.rebase": "merges"}, "git pull"),
        ({"merge.autoStash": "1"}, "git pull --no-rebase"),
        ({"alias.up": "pull --rebase --autostash"}, "git up"),
        ({"alias.undo": '!f() { git checkout -- "$1"; }; f'}, "git undo src/a.py"),
        ({"help.autocorrect": "immediate"}, "git resett --hard"),
    ],
)
def test_gits_settings_are_read(claude, codex, ember, settings, command):
    codex.claim("src/a.py")
    edit(codex, "src/a.py")
    assert not ask(claude, command).refused
    for name, value in settings.items():
        git(ember, "config", name, value)
    assert "claimed by codex" in ask(claude, command)


def test_a_branchs_file_may_not_replace_a_new_or_ignored_one(claude, codex, ember):
    git(ember, "checkout", "-qb", "other")
    write(ember, {"new.py": "theirs", ".env": "theirs"})
    git(ember, "add", "-A")
    git(ember, "commit", "-qm", "Add both")
    git(ember, "checkout", "-q", "-")
    write(ember, {"new.py": "mine", ".env": "mine", ".git/info/exclude": ".env"})
    codex.claim("new.py")
    assert allowed(claude, "git reset --hard other", "git checkout -f other", "git checkout other -- .") == []
    assert denied(claude, "git reset --hard", "git checkout other") == []
    codex.claim(".env")
    assert allowed(claude, "git checkout other", "git switch other", "git merge other") == []


def test_what_git_ignores_is_work_only_if_it_is_claimed_by_name(claude, codex, ember):
    write(ember, {".gitignore": "_build/\n*.o\n", "src/_build/x": "", "src/_build/kept": "", "src/a.o": ""})
    git(ember, "add", ".gitignore")
    codex.claim("src")
    cleaning = ("rm -rf src/_build", "git clean -fdX", "find src -path '*_build*' -delete")
    assert denied(claude, *cleaning, "rm src/*.o", "cc -c x.c > src/b.o") == []
    codex.claim("src/_build/kept")
    assert allowed(claude, *cleaning) == []


def test_a_name_that_is_not_utf8_does_not_blind_the_guard(claude, codex, ember, caplog):
    odd = ember / "src" / os.fsdecode(b"caf\xe9.py")
    odd.write_text("old")
    git(ember, "add", "-A")
    git(ember, "commit", "-qm", "Add it")
    codex.claim("src")
    odd.write_text("new")
    for command in ("git reset --hard", "rm src/caf*", r"rm $'src/caf\xe9.py'", "find src -name 'c*' -delete"):
        assert "src is claimed by codex" in ask(claude, command)
    assert denied(claude, "cat src/*", "git add README.md") == []
    assert not caplog.records


def test_thousands_of_files_change_no_verdict(claude, codex, ember):
    write(ember, {".gitignore": "_build/\n"})
    write(ember, {f"src/{folder}/{number}.py": "" for folder in ("_build", "many") for number in range(5000)})
    codex.claim("src")
    harmful = ("find src -name '*.py' -delete", "sed -i s/a/b/ src/many/*.py", "find . -name 4999.py | xargs rm")
    assert allowed(claude, *harmful, "for f in src/*/*.py; do cat $f; done; rm src/a.py", "black .") == []
    assert denied(claude, "rm src/_build/*", "for f in src/*/*.py; do wc $f; done", "cat src/*/* > /tmp/all") == []


@pytest.mark.parametrize(("fault", "reason"), [("exec sleep 5", "did not answer in time"), ("exit 128", "git failed")])
def test_without_gits_answer_a_destructive_command_near_a_claim_is_denied(
    claude, codex, tmp_path, monkeypatch, fault, reason
):
    monkeypatch.setattr(inspection, "PATIENCE_S", SHIPPED_PATIENCE_S)
    codex.claim("src/a.py")
    write(tmp_path, {"bin/git": f'#!/bin/sh\ncase "$*" in *status*) {fault};; esac\nexec {shutil.which("git")} "$@"\n'})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    denial = ask(claude, "git reset --hard")
    assert denial.refused
    assert reason in denial
    assert "src/a.py is claimed by codex" in denial
    assert denied(claude, "git status", "git restore src/b.py", "git switch -c spike") == []
