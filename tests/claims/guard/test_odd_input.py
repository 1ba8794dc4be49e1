"""Commands that are not bash, too much to read, or read by a guard at fault. None of that makes one harmless."""

import pytest

from claims.guard.disk import Disk
from tests.support.claims.project import harmed, make_project, write


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("ember"))


HARMFUL = {
    "an error later on the line": "rm src/api.py; echo '",
    "an error on an earlier line": "echo )\ngit reset --hard",
    "an unclosed block": "if true; then cd src; echo > api.py",
    "zsh's glob qualifier": "rm src/*.py(N)",
    "zsh's short loop": "for n (1 2) rm src/api.py",
    "deep nesting": "( " * 5000 + "rm src/api.py" + " )" * 5000,
    "deep substitutions": "echo " + "$(" * 2000 + "rm src/api.py" + ")" * 2000,
    "braces that multiply": "rm src/api.py" + "{,b}" * 60,
    "after loops that multiply": "for a in 1 2 3 4 5 6 7 8; do " * 12 + "true" + "; done" * 12 + "; git reset --hard",
    "before a command that runs itself": "echo > src/api.py; x='eval $x'; eval $x",
    "after a command that runs itself": "x='eval $x'; (eval $x); cd src; sed -i s/a/b/ api.py",
    "after an endless pipeline": "a|" * 100_000 + "a; rm src/api.py",
    "after 50,000 commands": "echo x > /tmp/x\n" * 50_000 + "echo x > src/api.py",
    "a long comment": "rm src/api.py #" + "x" * (2 << 20),
    "a long table": "cat > src/api.py <<'E'\n" + "| a | b | c | d |\n" * 200_000 + "E",
    "a long quoted text": "echo '" + "a | b; " * 500_000 + "' > src/api.py",
    "a long Python text": "python3 - <<'E'\nt = '''" + "a b\n" * 100_000 + "'''\nopen('src/api.py', 'w')\nE",
}
HARMLESS = {
    "an unclosed quote": "cat src/api.py; echo 'oops",
    "an option with its value missing": "cp -t",
    "a NUL": "rm src/api.py\0.bak",
    "half a surrogate pair": "rm src/api.py\ud800",
    "a high code point": "echo {\U0010f800",
    "loops that multiply": "for a in 1 2 3 4 5 6 7 8; do " * 12 + "rm x" + "; done" * 12,
    "loops that only read": "for a in 1 2 3 4 5 6 7 8; do " * 12 + "cat src/api.py 2>/dev/null" + "; done" * 12,
    "a variable that doubles": "x=aaaa; " + "x=$x$x; " * 60 + "rm $x",
    "a command that runs itself": "x='eval $x'; eval $x",
    "a function that calls itself": "f() { f; cat src/api.py; }; f",
    "an endless glob": "find src -name '" + "[{" * 20000 + "' -delete",
    "a thousand open here-documents": "cat <<E $(" * 1000,
    "a long table": "cat > notes.md <<'E'\n" + "| rm src/api.py | git reset --hard |\n" * 100_000 + "E",
    "a long unquoted table": "cat > notes.md <<E\n" + "| rm src/api.py | 5 $ |\n" * 100_000 + "E",
    "a long quoted text": 'echo "' + 'rm \\"src/api.py\\" | ' * 100_000 + '" > notes.md',
}


@pytest.mark.parametrize("command", HARMFUL.values(), ids=HARMFUL)
def test_what_is_hard_to_read_is_not_thereby_harmless(project, command, caplog):
    assert "src/api.py" in harmed(command, project)
    assert not caplog.records


@pytest.mark.parametrize("command", HARMLESS.values(), ids=HARMLESS)
def test_nor_is_it_thereby_harmful(project, command, caplog):
    assert harmed(command, project) == set()
    assert not caplog.records


@pytest.mark.parametrize("method", ["is_link", "git_answer"])
def test_a_fault_in_the_guard_denies_what_may_reach_a_claim_and_is_logged(project, caplog, monkeypatch, method):
    def burn(*arguments, **options):
        raise RuntimeError("the disk is on fire")

    monkeypatch.setattr(Disk, method, burn)
    assert "web" in harmed("echo > notes.txt; git reset --hard", project)
    assert "the disk is on fire" in caplog.text
    assert harmed("echo > notes.txt; cat src/api.py", project) == set()


def test_lines_before_a_syntax_error_still_count_because_bash_runs_them(project):
    assert harmed("rm src/api.py\necho 'oops", project) == {"src/api.py"}


@pytest.mark.parametrize("spelling", ["'my café/menü 😀.txt'", r"my\ café/menü\ 😀.txt", '"my café"/men?*'])
def test_spaces_and_accents_in_a_path_are_understood(tmp_path, spelling):
    write(tmp_path, {"my café/menü 😀.txt": "soup"})
    assert harmed(f"echo '😀' && rm {spelling}", tmp_path, ["my café/menü 😀.txt"]) == {"my café/menü 😀.txt"}
