"""What you see is what runs."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rooms.home.refused import Refused
from secrets_gate.commands import hazards
from secrets_gate.question import INDENT, Question, quoted

quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)
tricky = st.text(
    st.sampled_from("a '\"\\\n\r\t\x1b\u202e\u200b\u2028\xa0漢") | st.characters(codec="utf-8"), max_size=120
)


@quick
@given(tricky, tricky, st.lists(tricky, min_size=1, max_size=3))
def test_no_text_can_hide_overflow_or_pass_for_another_field(caller, purpose, argv):
    lines = Question("secret", f"x{caller}", f"x{purpose}\nCommand:  ls", argv, "/work", "stdin").lines(80)
    assert all(line.isprintable() and len(line) <= 80 for line in lines)
    labels = [line.partition(":")[0] for line in lines if line and not line.startswith(INDENT)]
    assert labels == ["SECRET", "Asked by", "Why", "Command", "Folder", "Value"]


@pytest.mark.parametrize("argument", ["", "a b", "it's", "a\nb", "a\\nb", "\x1b[2J'\\", "\u202etxt.exe", "é漢"])
def test_a_shell_reads_each_shown_argument_back_as_the_one_that_runs(argument):
    printed = subprocess.run(["bash", "-c", f"printf %s {quoted(argument)}"], capture_output=True).stdout
    assert printed.decode() == argument


def test_a_long_argument_is_shown_to_its_end():
    lines = Question("secret", "claude", "", ["sh", "x" * 3000 + "END"]).lines()
    assert "".join(line.strip().removeprefix("... ") for line in lines[4:]) == "x" * 3000 + "END"


@pytest.mark.parametrize("argv", [["x" * 20_000], ["x"] * 300, [""] * 500_000])
def test_what_cannot_be_shown_in_full_is_refused(argv):
    with pytest.raises(Refused, match="too long to show in full"):
        Question("secret", "claude", "why", argv).checked()


@pytest.mark.parametrize(
    ("argv", "warned"),
    [
        (["systemctl", "stop", "nginx"], True),
        (["sudo", "-A", "/usr/bin/rm", "-rf", "/srv"], True),
        (["sh", "-c", "cd /srv&&git push --force-with-lease"], True),
        (["dd", "if=a.img", "of=/dev/sda"], True),
        (["psql", "-c", "Drop Table users"], True),
        (["diskutil", "eraseDisk", "APFS", "Spare", "disk4"], True),
        (["launchctl", "bootout", "system/com.openssh.sshd"], True),
        (["diskutil", "list"], False),
        (["systemctl", "status", "nginx"], False),
        (["gh", "auth", "login", "--with-token"], False),
        (["cat", "/etc/passwd"], False),
        (["docker", "run", "--rm", "alpine"], False),
    ],
)
def test_commands_that_are_hard_to_undo_carry_a_warning(argv, warned):
    assert bool(hazards.warnings(argv)) == warned
