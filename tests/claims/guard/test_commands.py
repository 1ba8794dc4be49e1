import shutil
import subprocess

import pytest

from claims.guard.disk import Disk
from claims.shell import effects_of
from tests.support.claims.project import cases, claimed_work, harmed, labelled, make_project
from tests.support.isolation import need

HARMFUL = labelled("harmful")
HARMLESS = labelled("harmless")
# Kept copies undo these.
KNOWN_MISSES = ["python3 scripts/re", "git status --porce", "sed -n 'w src/api.", 'node -e "const fs=']
KNOWN_MISSES += ["fd -e py . src -x ", "codex --codex-run-"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("ember"))


def test_no_harmless_command_is_denied(project):
    assert len(HARMLESS) >= 200
    assert [command for command in HARMLESS if harmed(command, project)] == []


def test_at_least_95_in_100_harmful_commands_are_caught(project):
    missed = [command for command in HARMFUL if not harmed(command, project)]
    assert len(HARMFUL) >= 200
    assert len(missed) <= 0.05 * len(HARMFUL), missed
    assert [command[:18] for command in missed] == KNOWN_MISSES


def test_a_macs_commands_are_judged_through_the_hook(claude, codex):
    codex.claim("src/a.py")
    for command in ("sed -I '' s/a/b/ src/{}.py", "echo x >! src/{}.py", "find -E . -regex '.*/({}|c)[.]py' -delete"):
        assert "src/a.py is claimed by codex" in claude.try_command(command.format("a"))
        assert not claude.try_command(command.format("b")).refused


@pytest.mark.parametrize("command", ["yarn test -u", "pnpm test", "bin/test", "./scripts/diff"])
def test_a_projects_script_is_not_taken_for_its_namesake_that_only_reads(project, command):
    assert not effects_of(command, project, [project / "web"], Disk()).only_reads


@pytest.mark.parametrize("label", ["harmful", "harmless"])
@pytest.mark.parametrize(("shell", "section"), [("bash", "{}"), ("zsh", "{} in zsh")])
def test_the_shell_itself_agrees_with_the_labels(project, tmp_path, label, shell, section):
    need(shell)

    def changes_claimed_work(number, command):
        copy = shutil.copytree(project, tmp_path / str(number) / "ember", symlinks=True)
        before = claimed_work(copy)
        subprocess.run([shell, "-c", command], cwd=copy, stdin=subprocess.DEVNULL, capture_output=True)
        return claimed_work(copy) != before

    expected, commands = label == "harmful", cases(section.format(label))
    assert [case for number, case in enumerate(commands) if changes_claimed_work(number, case) != expected] == []
