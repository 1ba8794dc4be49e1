"""A holder hears, once, that its uncommitted work is gone, and gets it back."""

import subprocess

import pytest

from claims.copies import watch
from claims.guard import trespasses
from claims.models import Claim
from tests.support.claims.copies import follow, listed, restore, script, stored
from tests.support.claims.project import write
from tests.support.claims.shell import bash, edit, news, run, running
from tests.support.servers import git, new_repository
from tests.support.waiting import wait_until

WORK = "old\nby codex\n"


@pytest.fixture
def held(claude, codex):
    claude.join()
    codex.claim("src")
    edit(codex, "src/a.py")


@pytest.mark.parametrize(
    "harm",
    [
        "echo spoiled > src/a.py",
        "printf 'OLD\\nBY CODEX\\n' > new; touch -r src/a.py new; cp -p new src/a.py",
        ": > src/a.py",
        "rm src/a.py",
        "rm -r src",
        "mv src elsewhere",
        "git reset --hard",
        "git -c user.name=Sam -c user.email=sam@example.com stash",
        "ln -sf ../README.md src/a.py",
    ],
)
@pytest.mark.parametrize("by", ["a script", "the person"])
def test_work_that_is_destroyed_is_told_of_once_and_comes_back(held, claude, codex, ember, a, harm, by):
    if by == "a script":
        assert "may have changed src/a.py" in script(claude, harm)
    else:
        subprocess.run(["sh", "-c", harm], cwd=ember, check=True, capture_output=True)
    notice = news(codex)
    assert ("claude may have" if by == "a script" else "Something outside any tool call") in notice
    assert news(codex) == ""
    assert not a.exists() or a.read_text() != WORK
    follow(notice, codex)
    assert (a.read_text(), a.is_symlink(), (ember / "README.md").read_text()) == (WORK, False, "old\n")
    assert news(codex) == ""


def test_a_second_loss_after_a_restore_is_told_too(held, claude, codex, a):
    for _ in range(2):
        script(claude, "rm src/a.py")
        follow(news(codex), codex)
        assert a.read_text() == WORK


def test_further_harm_neither_replaces_the_good_copy_nor_is_told_again(held, claude, codex, a):
    script(claude, "echo spoiled > src/a.py")
    notice = news(codex)
    for number in range(15):
        script(claude, f"echo {number} > src/a.py")
    script(claude, "rm src/a.py")
    assert news(codex) == ""
    follow(notice, codex)
    assert a.read_text() == WORK


def test_the_command_still_works_after_the_holder_has_edited_the_wreck(held, codex, a):
    a.write_text("spoiled\n")
    notice = edit(codex, "src/a.py")
    follow(notice, codex)
    assert a.read_text() == WORK


def test_changes_that_were_there_when_it_was_claimed_are_kept(codex, ember, a):
    write(ember, {"src/a.py": "unsaved\n", "src/new/c.py": "new\n"})
    codex.claim("src")
    git(ember, "reset", "--hard")
    git(ember, "clean", "-fd")
    follow(news(codex), codex)
    assert (a.read_text(), (ember / "src/new/c.py").read_text()) == ("unsaved\n", "new\n")


def test_what_the_holders_own_script_writes_is_kept(held, codex, ember, a):
    assert script(codex, "echo made > src/a.py; mkdir src/new; echo new > src/new/c.py") == ""
    git(ember, "reset", "--hard")
    git(ember, "clean", "-fd")
    follow(news(codex), codex)
    assert (a.read_text(), (ember / "src/new/c.py").read_text()) == ("made\n", "new\n")


@pytest.mark.parametrize("ending", ["Stop", "Interrupt"])
def test_what_an_interrupted_command_wrote_is_kept(held, site, codex, a, ending):
    site.configure(hook_wait=0)
    codex.hook("PreToolUse", **bash("make"))
    a.write_text("half done\n")
    codex.hook(ending, stop_hook_active=True)
    a.unlink()
    follow(news(codex), codex)
    assert a.read_text() == "half done\n"


@pytest.mark.parametrize(
    "own",
    [
        "git checkout -- src/a.py",
        "git reset --hard",
        "rm src/a.py",
        "find src -name '*.py' -delete",
        "git mv src/a.py src/c.py",
        "sed -i s/old/new/ src/*.py",
        "git -c user.name=Sam -c user.email=sam@example.com commit -am Done",
        "git -c user.name=Sam -c user.email=sam@example.com stash",
        "python3 -c \"import os; os.system('echo x > src/a.py')\"",
    ],
)
def test_the_holders_own_changes_commits_and_reverts_are_no_alarm(held, site, claude, codex, own):
    assert run(codex, own) + news(codex) + script(claude, "true") + news(codex) == ""
    assert WORK.encode() in stored(site)


def test_the_holders_revert_during_anothers_command_is_no_alarm(held, claude, codex):
    with running(claude, "make test") as told:
        run(codex, "git checkout -- src/a.py")
    assert (told, news(codex)) == ([], "")


def test_work_that_has_been_committed_is_no_loss(held, codex, ember, a):
    git(ember, "checkout", "-qb", "feature")
    git(ember, "commit", "-qam", "Done")
    git(ember, "checkout", "-q", "main")
    assert a.read_text() == "old\n"
    assert "restore" not in news(codex)


def test_a_commit_that_is_thrown_away_is_a_loss_again(held, codex, ember, a):
    git(ember, "commit", "-qam", "Done")
    git(ember, "reset", "--hard", "HEAD~")
    follow(news(codex), codex)
    assert a.read_text() == WORK


def test_saving_the_same_bytes_or_changing_the_mode_is_no_alarm(held, codex, a):
    a.write_text(WORK)
    assert news(codex) == ""
    a.chmod(0o755)
    assert news(codex) == ""
    a.unlink()
    follow(news(codex), codex)
    assert a.read_text() == WORK


def test_an_earlier_change_is_not_blamed_on_the_next_command(held, claude, codex, a):
    a.write_text("saved from the person's editor")
    assert script(claude, "true") == ""
    assert "Something outside any tool call changed src/a.py" in news(codex)


def test_text_typed_into_a_running_shell_is_told_of_before_that_shell_ends(held, claude, codex, a):
    with running(claude, "bash") as told:
        a.unlink()
        notice = news(codex)
    assert "claude may have changed src/a.py" in notice
    assert "that call may have changed src/a.py" in told[0]
    follow(notice, codex)
    assert a.read_text() == WORK


@pytest.mark.parametrize("ends_first", ["the holder's", "the other's"])
def test_when_calls_overlap_both_versions_are_kept(held, site, claude, codex, a, ends_first):
    outer, inner = (claude, codex) if ends_first == "the holder's" else (codex, claude)
    with running(outer, "make") as told_outer, running(inner, "make") as told_inner:
        a.write_text("whose?\n")
    (notice,) = told_inner if inner is codex else told_outer
    assert "If that was you, all is well" in notice
    a.unlink()
    follow(news(codex), codex)
    assert a.read_text() == "whose?\n"
    a.unlink()
    first = min(copy["copy"] for copy in listed(site))
    restore(site, "/", "--copy", str(first))
    assert a.read_text() == WORK


def test_one_long_call_casts_doubt_on_the_holders_scripts_only_once(held, claude, codex):
    with running(claude, "make test"):
        told = [script(codex, f"echo {number} > src/a.py") for number in range(3)]
    assert list(map(bool, told)) == [True, False, False]


def test_a_command_in_another_checkout_casts_no_doubt_but_is_suspected_when_nothing_else_is(held, site, codex, home, a):
    far = site.chat("claude", new_repository(home / "code" / "other"), "far")
    with running(far, "make test"):
        assert script(codex, "echo made > src/a.py") == ""
    assert "may have changed" in script(far, f"rm {a}")
    follow(news(codex), codex)
    assert a.read_text() == "made\n"


class TestDuringTheHoldersLongCommand:
    @pytest.fixture(autouse=True)
    def long(self, held, monkeypatch):
        monkeypatch.setattr(trespasses, "BRIEF_CALL_S", 0)

    @pytest.mark.parametrize("harm", ["git reset --hard", "rm src/a.py"])
    def test_work_that_the_person_wipes_is_told_of(self, codex, ember, a, harm):
        with running(codex, "pytest") as told:
            subprocess.run(harm.split(), cwd=ember, check=True, capture_output=True)
        assert "If that was you, all is well" in told[0]
        follow(told[0], codex)
        assert a.read_text() == WORK

    @pytest.mark.parametrize(
        "own", ["git checkout -- :/", "git restore '*.py'", "cd src && git checkout ../src", "rm src/a.py; make"]
    )
    def test_its_own_plain_revert_is_no_alarm(self, codex, own):
        assert run(codex, own) + news(codex) == ""

    @pytest.mark.parametrize("own", ["mv src/a.py src/c.py", "echo new > src/a.py", "git commit -qam x; rm src/a.py"])
    def test_its_script_may_rename_rewrite_or_commit(self, codex, ember, own):
        git(ember, "config", "user.name", "Sam")
        git(ember, "config", "user.email", "sam@example.com")
        assert script(codex, own) + news(codex) == ""


def test_a_command_that_named_the_file_does_not_hide_anothers_later_script(held, claude, codex, a):
    with running(codex, "echo more >> src/a.py && pytest") as told:
        a.write_text(WORK + "more\n")
        assert "may have changed" in script(claude, "echo spoiled > src/a.py")
    follow(told[0], codex)
    assert a.read_text() == WORK + "more\n"


def test_nor_does_it_hide_a_deletion_by_an_earlier_one(held, claude, codex, a):
    with running(claude, "sh clean.sh"), running(codex, "ruff format . && pytest") as told:
        a.unlink()
    follow(told[0], codex)
    assert a.read_text() == WORK


def test_a_formatter_that_runs_after_the_holders_edit_is_no_alarm(held, codex, a):
    a.write_text(formatted := "old;\r\n\r\n    by codex;\r\n")
    assert news(codex) == ""
    a.unlink()
    follow(news(codex), codex)
    assert a.read_bytes() == formatted.encode()


def test_work_that_the_person_added_to_is_still_a_loss_when_it_is_wiped(held, codex, ember, a):
    a.write_text(both := WORK + "by the person\n")
    assert news(codex)
    git(ember, "reset", "--hard")
    follow(news(codex), codex)
    assert a.read_text() == both


class TestWhenTheClaimExpires:
    def expire(self, site):
        assert stored(site)
        site.advance(minutes=30)
        wait_until(lambda: not Claim.objects.exists(), "the claim to end")

    @pytest.mark.parametrize("when", ["before", "after", "under another's claim"])
    def test_a_loss_is_told_once_when_the_holder_is_back(self, held, site, claude, codex, ember, a, when):
        if when == "before":
            a.unlink()
        self.expire(site)
        if when == "after":
            run(claude, "git reset --hard")
        elif when != "before":
            claude.claim("src")
            for number in range(12):
                run(claude, f"echo {number} > src/a.py")
            claude.call("release")
        notice = news(codex)
        assert "Your claim on src/a.py has ended, and it is not as you left it" in notice
        assert news(codex) == ""
        follow(notice, codex)
        assert a.read_text() == WORK

    def test_the_holder_hears_that_its_work_is_unguarded(self, held, site, codex):
        self.expire(site)
        assert "your uncommitted work there is not guarded" in news(codex)
        assert news(codex) == ""

    def test_work_that_was_committed_is_no_news(self, held, site, codex, ember, a):
        self.expire(site)
        git(ember, "commit", "-qam", "Done")
        a.write_text("later\n")
        assert news(codex) == ""

    @pytest.mark.parametrize("is_lost", [True, False])
    def test_a_holder_without_hooks_hears_of_a_wipe_and_not_of_its_own_edit(self, site, ember, a, is_lost):
        a.write_text(WORK)
        (bot := site.agent("bot", ember)).claim(a)
        self.expire(site)
        a.write_text("old\n" if is_lost else "more\n")
        assert ("meat-proxy restore" in bot.read()) == is_lost


def test_the_guard_and_the_copies_follow_a_repository_that_is_moved(held, site, codex, ember, home):
    assert news(codex) == ""
    moved = ember.rename(home / "renamed")
    other, codex.cwd = site.chat("claude", moved, "other").join(), str(moved)
    assert news(codex) == ""
    assert run(other, "git reset --hard").refused
    script(other, "git reset --hard")
    follow(news(codex), codex)
    assert (moved / "src/a.py").read_text() == WORK


def test_a_call_that_never_ended_does_not_hide_a_loss(held, codex, a):
    codex.hook("PreToolUse", **bash("npm run dev"))
    run(codex, "ls")
    a.write_text("spoiled\n")
    follow(news(codex), codex)
    assert a.read_text() == WORK


def test_an_edit_that_failed_does_not_hide_a_loss(held, codex, a, monkeypatch):
    monkeypatch.setattr(trespasses, "EDIT_REPORTED_S", 0)
    codex.try_edit("src/a.py")
    a.write_text("spoiled\n")
    follow(news(codex), codex)
    assert a.read_text() == WORK


def test_an_edit_that_ignores_its_denial_is_told_of_once_with_the_command(held, claude, codex, a):
    use = {**claude.editing("src/a.py"), "tool_use_id": "call_1"}
    assert claude.hook("PreToolUse", **use).refused
    a.write_text("spoiled\n")
    assert claude.hook("PostToolUse", **use).count("that call changed src/a.py") == 1
    notice = news(codex)
    assert notice.count("claude changed src/a.py") == 1
    follow(notice, codex)
    assert a.read_text() == WORK


class TestWithoutHooks:
    @pytest.fixture
    def bot(self, site, ember, a):
        bot = site.agent("bot", ember)
        bot.claim(ember / "src")
        a.write_text(WORK)
        return bot

    def test_its_work_is_kept_at_its_next_call_and_it_is_told_in_any_answer(self, bot, ember, a):
        assert "restore" not in bot.call("history")
        git(ember, "reset", "--hard")
        notice = bot.claim(ember / "README.md")
        assert "restore" not in bot.read()
        follow(notice, bot)
        assert a.read_text() == WORK

    def test_its_work_is_kept_before_another_chats_command(self, bot, claude, a):
        script(claude, "echo spoiled > src/a.py")
        notice = bot.read()
        assert notice.count("meat-proxy restore") == 1
        follow(notice, bot)
        assert a.read_text() == WORK

    def test_its_edits_are_no_alarm_and_each_version_is_kept(self, site, bot, a):
        bot.read()
        a.write_text("more\n")
        assert "restore" not in bot.read()
        assert stored(site) == [b"more\n", WORK.encode()]

    def test_its_work_is_kept_as_it_releases(self, site, bot, a):
        bot.call("release")
        assert stored(site) == [WORK.encode()]

    def test_its_namesake_in_another_room_does_not_take_its_news(self, site, bot, claude):
        script(claude, "rm src/a.py")
        assert "restore" not in site.agent("bot", "elsewhere").call("history")
        assert "meat-proxy restore" in bot.read()


class TestInALargeFolder:
    @pytest.fixture(autouse=True)
    def many(self, ember):
        write(ember, {f"src/many/{number}.py": f"{number}\n" for number in range(3 * watch.GLANCE)})

    def test_the_holders_script_is_copied_before_anothers_can_run(self, claude, codex, ember):
        git(ember, "add", "-A")
        git(ember, "commit", "-qm", "Many")
        codex.claim("src")
        script(codex, "echo mine > src/many/7.py")
        assert "may have changed src/many/7.py" in script(claude, "git checkout .")
        follow(news(codex), codex)
        assert (ember / "src/many/7.py").read_text() == "mine\n"

    def test_what_its_running_command_wrote_is_copied_before_anothers_can_run(self, claude, codex, ember):
        codex.claim("src")
        with running(codex, "make") as told:
            (ember / "src/new.py").write_text("mine\n")
            script(claude, "rm src/new.py")
        follow("".join(told) or wait_until(lambda: news(codex), "the sweep"), codex)
        assert (ember / "src/new.py").read_text() == "mine\n"

    def test_its_command_leaves_alone_what_another_agent_lost_in_that_folder(self, claude, codex, ember):
        claude.claim("src/a.py")
        edit(claude, "src/a.py")
        (ember / "src/a.py").write_text("by the person\n")
        assert news(claude)
        claude.call("release")
        write(ember, {"src/new.py": "new\n"})
        codex.claim("src/many", "src/new.py")
        git(ember, "clean", "-fd")
        script(claude, "true")
        follow(news(codex), codex)
        assert (ember / "src/many/200.py").exists()
        assert (ember / "src/a.py").read_text() == "by the person\n"

    def test_every_lost_file_comes_back_by_one_command(self, claude, codex, ember):
        codex.claim("src")
        script(claude, "git clean -fd")
        follow(news(codex), codex)
        assert len(list((ember / "src/many").iterdir())) == 3 * watch.GLANCE
        assert (ember / "src/many/7.py").read_text() == "7\n"

    def test_a_loss_beyond_a_glance_is_not_taken_for_the_holders_next_command(self, codex, ember):
        codex.claim("src")
        (ember / "src/many/0.py").write_text("spoiled\n")
        subprocess.run(["sleep", str(3 * trespasses.TICK_S)], check=True)
        with running(codex, "make") as told:
            pass
        follow("".join(told) or wait_until(lambda: news(codex), "the sweep"), codex)
        assert (ember / "src/many/0.py").read_text() == "0\n"


def test_copies_outlive_a_restart_and_a_loss_meanwhile_is_told(server, ember, a):
    codex = server.chat("codex", ember)
    codex.claim("src")
    edit(codex, "src/a.py")
    edit(codex, "src/b.py")
    assert news(codex) == ""
    server.stop()
    a.unlink()
    server.start()
    notice = news(codex)
    assert "src/b.py" not in notice
    server.stop()
    server.start()
    assert news(codex) == ""
    follow(notice, codex)
    assert a.read_text() == WORK


def test_the_holders_command_that_spans_a_restart_is_no_alarm(server, ember, a):
    codex = server.chat("codex", ember)
    codex.claim("src")
    edit(codex, "src/a.py")
    with running(codex, "make") as told:
        server.stop()
        a.write_text("made\n")
        server.start()
    assert (told, news(codex)) == ([], "")
    assert b"made\n" in stored(server)


def test_a_change_while_the_server_was_down_may_be_the_holders(server, ember, a):
    codex = server.chat("codex", ember)
    codex.claim("src")
    edit(codex, "src/a.py")
    assert news(codex) == ""
    server.stop()
    a.write_text("whose?\n")
    server.start()
    assert "If that was you, all is well" in news(codex)


def test_a_new_holder_is_not_told_of_what_happened_between_claims(held, claude, codex, a):
    codex.call("release")
    a.write_text("by the person\n")
    claude.claim("src/a.py")
    assert news(claude) + news(codex) + "".join(claude.told) == ""
