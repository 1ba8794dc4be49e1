"""What fuzzing the reader turned up. Whatever happens, the answer is an answer, and on failure it is "allowed"."""

import subprocess
import sys
from pathlib import Path

import pytest

from claims.disk import Disk
from claims.shell import effects_of
from tests.guard.project import harmed, make_project, write


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("ember"))


def test_no_code_point_after_a_brace_crashes_the_parser():
    program = """
from pathlib import Path
from claims.disk import Disk
from claims.shell import effects_of
for point in range(0x10000, 0x110000, 0x800):
    assert effects_of("echo {" + chr(point), Path("/"), [], Disk()).changes == []
"""
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == 0


ODD = {
    "an unclosed quote": "sed -i 's/a/b/ src/api.py",
    "an error later on the line": "rm src/api.py; echo '",
    "an unclosed substitution": "rm $(echo src/api.py",
    "an option with its value missing": "cp -t",
    "a NUL": "rm src/api.py\0.bak",
    "half a surrogate pair": "rm src/api.py\ud800",
    "deep nesting": "(" * 5000 + "rm src/api.py" + ")" * 5000,
    "braces that multiply": "rm src/api.py" + "{a,b}" * 60,
    "loops that multiply": "for a in 1 2 3 4 5 6 7 8; do " * 12 + "rm x" + "; done" * 12,
    "a variable that doubles": "x=aaaa; " + "x=$x$x; " * 60 + "rm $x",
    "a command that runs itself": "x='eval $x'; eval $x",
    "an endless glob": "find src -name '" + "[{" * 20000 + "' -delete",
    "an endless path": "rm " + "src/../" * 20000 + "src/api.py",
    "a thousand open here-documents": "cat <<E $(" * 1000,
    "an endless pipeline": "rm src/api.py\n" + "a|" * 1500,
    "more than a megabyte": "rm src/api.py #" + "x" * (1 << 20),
}


@pytest.mark.parametrize("command", ODD.values(), ids=ODD)
def test_what_cannot_be_read_is_allowed(project, command, caplog):
    assert harmed(command, project) == set()
    assert not caplog.records


def test_a_fault_while_reading_allows_the_command_and_is_logged(project, caplog):
    class FailingDisk(Disk):
        def is_folder(self, path):
            raise RuntimeError("the disk is on fire")

    effects = effects_of("echo > src/api.py; rm web", project, [project / "src"], FailingDisk())
    assert effects.changes == []
    assert "the disk is on fire" in caplog.text


def test_lines_before_a_syntax_error_still_count_because_bash_runs_them(project):
    assert harmed("rm src/api.py\necho 'oops", project) == {"src/api.py"}


@pytest.mark.parametrize("spelling", ["'my café/menü 😀.txt'", r"my\ café/menü\ 😀.txt", '"my café"/men?*'])
def test_spaces_and_accents_in_a_path_are_understood(tmp_path, spelling):
    write(tmp_path, {"my café/menü 😀.txt": "soup"})
    assert harmed(f"echo '😀' && rm {spelling}", tmp_path, ["my café/menü 😀.txt"]) == {"my café/menü 😀.txt"}
