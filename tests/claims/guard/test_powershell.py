"""The guard reads PowerShell, whichever tool or command line carries it."""

import json
import shutil
import subprocess
import sys
import zipfile
from base64 import b64encode

import pytest

from claims.guard.disk import Disk
from claims.shell import effects_of
from claims.shell.languages import Language
from tests.support.claims.project import cases, claimed_work, harmed, make_project, write
from tests.support.isolation import need_tool

HARMFUL = cases("harmful", "harmful, not run", table="powershell.txt")
HARMLESS = cases("harmless", "harmless, not run", table="powershell.txt")
# Runs each case in a PowerShell of its own, with the aliases that are missing outside Windows.
RUN_EACH = """
$aliases = 'sal rm Remove-Item; sal cp Copy-Item; sal mv Move-Item; sal ls Get-ChildItem; sal cat Get-Content;' +
    'sal sc Set-Content; sal ac Add-Content; function mkdir { New-Item -Type Directory @args }'
foreach ($case in Get-Content cases.json | ConvertFrom-Json) {
    [Environment]::CurrentDirectory = $case.folder
    $shell = [powershell]::Create().AddScript("$aliases; cd '$($case.folder)'").AddStatement().AddScript($case.command)
    try { $null = $shell.Invoke() } catch { }
}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("ember"))


def harmed_by_powershell(command, project, **options):
    return harmed(command, project, language=Language.POWERSHELL, **options)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_changes_a_claimed_file_is_caught_and_the_rest_is_allowed(project, line_end, caplog):
    caught = {case for case in HARMFUL + HARMLESS if harmed_by_powershell(case.replace("\n", line_end), project)}
    assert caught == set(HARMFUL)
    assert not caplog.records


def test_it_is_known_for_powershell_where_the_client_does_not_say(project):
    assert {case for case in HARMFUL + HARMLESS if harmed(case, project)} == set(HARMFUL)


@pytest.mark.slow
@pytest.mark.parametrize("label", ["harmful", "harmless"])
def test_powershell_itself_agrees_with_the_labels(project, tmp_path, label):
    pwsh = need_tool("pwsh")
    commands = cases(label, table="powershell.txt")
    copies = [shutil.copytree(project, tmp_path / str(at) / "ember", symlinks=True) for at in range(len(commands))]
    before = list(map(claimed_work, copies))
    listed = [{"folder": str(copy), "command": command} for copy, command in zip(copies, commands, strict=True)]
    (tmp_path / "cases.json").write_text(json.dumps(listed))
    subprocess.run([pwsh, "-NoProfile", "-c", RUN_EACH], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True)
    changed = [case for case, copy, was in zip(commands, copies, before, strict=True) if claimed_work(copy) != was]
    assert set(changed) == set(commands if label == "harmful" else [])


@pytest.mark.parametrize(
    "command",
    [
        r"""powershell -Command "Set-Content src\api.py x" """,
        r"""powershell.exe -NoProfile -ExecutionPolicy Bypass "Remove-Item 'src\api.py'" """,
        r"pwsh -wd src -c 'echo x > .\api.py'",
        "pwsh -EncodedCommand " + b64encode("ri src/api.py".encode("utf-16-le")).decode(),
        "pwsh -Command - <<'EOF'\nClear-Content src\\api.py\nEOF",
        r""""C:\Program Files\PowerShell\7\pwsh.exe" -Command 'Remove-Item src\api.py'""",
        "/opt/microsoft/powershell/7/pwsh -c 'Remove-Item src/api.py'",
        r"cmd //c 'del src\api.py'",
    ],
)
def test_it_is_read_inside_a_line_of_bash(project, command):
    assert harmed(command, project, language=Language.BASH) == {"src/api.py"}


@pytest.mark.parametrize(
    "command",
    [
        "cat > clean.ps1 <<'EOF'\nRemove-Item src\\api.py\nEOF",
        'cat > notes.md << "END-1"\nRemove-Item src/api.py\nEND-1',
        "echo $((1<<2)); cat > clean.ps1 <<-  EOF\nRemove-Item src/api.py\nEOF",
        r"grep -c 'src\.api' README.md; rmdir web",
        r"grep -rn 'Set-Content src\api.py' .",
        r'echo "a \"b; Remove-Item src/api.py \" c"',
        "echo 'first\nRemove-Item src/api.py' > notes.md",
        r"printf 'src\n' > notes.md; false && rm src/api.py",
        "# Remove-Item src/api.py\ncat src/api.py",
        "ni && for f in src/*.py; do [ -s $f ] && cp $f tests; done",
    ],
)
def test_bash_that_only_mentions_powershell_stays_bash(project, command):
    assert harmed(command, project) == set()


def test_a_cmdlet_does_not_hide_the_rest_of_what_is_said_to_be_bash(project):
    assert harmed("Get-Date; f=src/api.py; rm $f", project, language=Language.BASH) == {"src/api.py"}


def test_a_backslash_is_no_separator_in_what_is_said_to_be_bash(project):
    assert harmed(r"rm src\api.py", project, language=Language.BASH) == set()


def test_the_grammar_is_not_loaded_for_bash():
    code = (
        "import sys, pathlib; from claims.guard.disk import Disk; from claims.shell import effects_of;"
        "effects_of('git status; echo a > b', pathlib.Path.cwd(), [], Disk()); print('tree_sitter' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == str(sys.platform == "win32")


@pytest.mark.parametrize(("command", "only_reads"), [("gc a | sls b | select -First 3", True), (r".\build.ps1", False)])
def test_a_change_meanwhile_is_not_blamed_on_what_only_reads(project, command, only_reads):
    assert effects_of(command, project, [project / "web"], Disk(), Language.POWERSHELL).only_reads is only_reads


def test_an_archive_harms_only_the_files_that_it_overwrites(tmp_path):
    write(tmp_path, {"src/api.py": "", "config.json": ""})
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.writestr("src/api.py", "old")
    assert harmed_by_powershell("Expand-Archive old.zip -DestinationPath . -Force", tmp_path) == {"src/api.py"}
    assert harmed_by_powershell("Expand-Archive old.zip .; Expand-Archive old.zip -Force", tmp_path) == set()


@pytest.mark.parametrize(
    "spelling",
    [r"'my café\it’s [😀].txt'".replace("’", "’’"), r'"my café\it’s*"', r"my` café\it*"],  # noqa: RUF001
)
def test_spaces_accents_and_brackets_in_a_path_are_understood(tmp_path, spelling):
    name = "my café/it’s [😀].txt"  # noqa: RUF001
    write(tmp_path, {name: "soup"})
    assert harmed_by_powershell(f"\ufeffecho '😀' -- >x; ri {spelling}", tmp_path, claimed=[name]) == {name}


HARD = {
    "an error": "echo ) ] '\n{}",
    "deep nesting": "(" * 5000 + "{}" + ")" * 5000,
    "open blocks": "& { " * 20_000 + "{}",
    "50,000 commands": "echo x\n" * 50_000 + "{}",
    "an endless pipeline": "a | " * 100_000 + "a; {}",
    "stray punctuation": "a ) ] } -- . " * 50_000 + "; {}",
    "loops that multiply": "foreach ($a in 1,2,3,4,5,6,7,8) { " * 12 + "1" + " }" * 12 + "; {}",
    "a text that runs itself": "$x = 'iex $x'; iex $x; {}",
    "a function that calls itself": "function f { f }; f; {}",
    "a variable that doubles": "$x = 'aaaa'; " + '$x = "$x$x" + $x; $y = $y, $y; ' * 60 + "{}",
    "a slow pattern": "'" + "a" * 50 + "!' -match '(a+)+$'; {}",
    "a pattern with many repeats": "'" + "a" * 150 + "' -match '" + "a*" * 20 + "b'; {}",
    "a long here-string": "$x = @'\n" + "a | 'b' > c\n" * 50_000 + "'@; {}",
    "a NUL and half a pair": "echo a\0b \ud800; {}",
}


@pytest.mark.parametrize("script", HARD.values(), ids=HARD)
def test_what_is_hard_to_read_is_neither_harmless_nor_harmful_for_that(project, script, caplog):
    assert "src/api.py" in harmed_by_powershell(script.replace("{}", r"Remove-Item src\api.py"), project)
    assert harmed_by_powershell(script.replace("{}", r"Get-Content src\api.py"), project) == set()
    assert not caplog.records
