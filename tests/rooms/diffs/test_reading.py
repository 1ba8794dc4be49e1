"""`meat-proxy changes` and the tool: what they show, and what reading must never do."""

import json
import os
import re
import shutil
import subprocess

import pexpect
import pytest

from rooms.repositories.diffs import reading
from tests.support.changes import commit, worker, write
from tests.support.isolation import need
from tests.support.servers import MEAT_PROXY, git
from tests.support.waiting import PATIENCE
from tests.support.workplaces import workplace

HOSTILE = "\x1b]0;owned\x07\x1b[2J over\rwritten \u202e reversed \x9b\n"


@pytest.fixture
def printed(site, ember):
    def run(*arguments, name="claude"):
        done = site.cli("changes", name, *arguments, cwd=ember)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def shown(chat, of="claude", **arguments):
    return chat.call("changes", me=None, of=of, **arguments)


def contents(folder):
    found = (file for file in folder.rglob("*") if ".git" not in file.parts and not file.is_dir())
    return {
        str(file.relative_to(folder)): file.readlink()
        if file.is_symlink()
        else (file.read_bytes(), file.stat().st_mode)
        for file in found
    }


def test_git_apply_turns_the_base_into_the_work(site, claude, ember, home):
    poem = "".join(f"line {number}\n" for number in range(30))
    commit(ember, {"poem.txt": poem, "dos.txt": "a\r\nb\r\n", "to-link": "x\n", "to-folder": "x\n", "run.sh": "ls\n"})
    git(home, "clone", "-q", str(ember), "copy")
    claude.join()
    commit(ember, {"src/a.py": "committed\n"})
    (ember / "poem.txt").rename(ember / "moved.txt")
    for name in ("README.md", "to-link", "to-folder"):
        (ember / name).unlink()
    (ember / "to-link").symlink_to("src/a.py")
    (ember / "run.sh").chmod(0o755)
    names = ["with space.txt", "café/ünï.txt", 'quo"te', "back\\slash", "-dash", ":(glob)*", "to-folder/inner"]
    write(ember, dict.fromkeys(names, "diff --git a/x b/x\n@@ -1 +1 @@\n--- x\n"))
    write(
        ember, {"moved.txt": f"{poem}more\n", "dos.txt": "a\r\nc\r\n", "empty": "", "no-end": "x", "bom": "\ufeffx\n"}
    )
    write(ember, {"src/b.py": HOSTILE, "latin.txt": b"caf\xe9\n", "logo.png": b"\x89PNG\0"})

    with (home / "work.patch").open("wb") as patch:
        process = subprocess.run([*MEAT_PROXY, "changes", "claude"], env=site.env, cwd=ember, stdout=patch)
    git(home / "copy", "apply", str(home / "work.patch"))

    assert process.returncode == 0
    (ember / "logo.png").unlink()
    assert contents(home / "copy") == contents(ember)
    assert not re.search("[\x1b\x07\x9b\u202e]|\r(?!\n)", (home / "work.patch").read_bytes().decode())


def test_contents_and_names_cannot_drive_a_terminal(site, claude, ember):
    claude.join()
    write(ember, {"src/a.py": HOSTILE, "\x1b[2Jname": "x\n"})

    arguments, environment = [*MEAT_PROXY[1:], "changes", "claude"], site.env | {"TERM": "xterm"}
    screen = pexpect.spawn(MEAT_PROXY[0], arguments, env=environment, cwd=ember, timeout=PATIENCE).read().decode()

    assert "\x1b[31m-old\x1b[m" in screen
    for text in (re.sub(r"\x1b\[\d*m|\r\n", "", screen), shown(claude)):
        assert r"+\x1b]0;owned\x07\x1b[2J over\rwritten \u202e reversed \x9b" in text
        assert not re.search("[\x1b\x07\r\x9b\u202e]", text)


def test_binary_huge_and_oddly_named_files_are_listed_and_not_rendered(claude, ember, printed):
    huge = "SECRET\n" * (reading.HUGE_BYTES // 6)
    commit(ember, {"was-huge.txt": huge, "same-huge.txt": huge})
    claude.join()
    write(ember, {"a.bin": b"SECRET\0", "src/a.py": huge, "huge.txt": huge, "two\nlines": "SECRET\n", "ok": "fine\n"})
    write(ember, {os.fsdecode(b"caf\xe9"): "SECRET\n", "was-huge.txt": "small\n", "same-huge.txt": huge})
    (ember / "src/b.py").unlink()
    os.mkfifo(ember / "src/b.py")
    git(ember, "init", "-q", "vendored")

    assert printed("--stat").splitlines()[:-1] == [
        "added a.bin (binary, not shown)",
        r"added caf\xe9 (odd name, not shown)",
        "added huge.txt (too large, not shown)",
        "added ok (+1 -0)",
        "modified src/a.py (too large, not shown)",
        "modified src/b.py (not a readable file, not shown)",
        r"added two\nlines (odd name, not shown)",
        "added vendored (a repository of its own, not shown)",
        "modified was-huge.txt (too large, not shown)",
    ]
    for text in (printed(), shown(claude)):
        assert "huge.txt" in text
        assert "+fine" in text
        assert "SECRET" not in text


def test_past_the_limit_new_files_are_only_listed_and_edits_are_still_shown(claude, ember, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILES", 3)
    claude.join()
    write(ember, {f"node_modules/x/{number}.js": "x\n" for number in range(5)} | {"src/b.py": "mine\n"})

    text = shown(claude)

    assert text.count("too many changes, not shown") == 3
    assert "+mine" in text


def test_no_link_is_followed_out_of_the_checkout(claude, ember, home, printed):
    write(home / "private", {"key": "SECRET\n", "a.py": "SECRET\n"})
    claude.join()
    (ember / "key").symlink_to(home / "private/key")
    (ember / "README.md").unlink()
    (ember / "README.md").symlink_to(home / "private/key")
    shutil.rmtree(ember / "src")
    (ember / "src").symlink_to(home / "private")

    assert "SECRET" not in printed()
    assert f"+{home}/private/key" in printed()
    assert "deleted src/a.py" in shown(claude)


def test_no_program_of_the_repository_runs(site, ember, home, printed):
    trap = home / "trap.sh"
    trap.write_text(f'#!/bin/sh\necho "$@" >> {home}/ran\ncat\n')
    trap.chmod(0o755)
    inner = home / "inner"
    git(home, "clone", "-q", str(ember), "inner")
    git(ember, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner), "sub")
    commit(ember, {".gitattributes": "* filter=trap diff=trap merge=trap\n*.py -diff\n"})
    (_, tree), claude = worker(site, ember, "ada"), site.chat("claude", ember).join()
    commit(tree, {"src/a.py": "ada's\n"})
    write(
        ember,
        {"src/a.py": "new\n", "new.txt": "x\n", "sub/README.md": "new\n", "sub/.gitattributes": "* filter=trap\n"},
    )
    settings = ["filter.trap.clean", "filter.trap.smudge", "diff.trap.textconv", "diff.trap.command", "diff.external"]
    for name in [*settings, "merge.trap.driver", "core.fsmonitor", "core.pager"]:
        for folder, scope in ((ember, "--local"), (ember / "sub", "--local"), (ember, "--global")):
            git(folder, "config", scope, name, str(trap))
    for hook in ("post-index-change", "reference-transaction"):
        shutil.copy(trap, ember / ".git/hooks" / hook)

    assert "+new" in printed()
    assert "+ada's" in shown(claude, "ada")
    assert workplace("claude").changed_paths() == ["new.txt", "src/a.py"]
    assert workplace("claude").conflicts([tree]).with_checkouts == {tree: ["src/a.py"]}
    assert workplace("claude").merge_commands("Work")
    assert not (home / "ran").exists()
    git(ember, "status")
    assert (home / "ran").exists()


def test_a_file_in_git_lfs_is_listed_once_it_is_edited_and_not_when_it_is_touched(claude, ember, printed):
    need("git-lfs")
    git(ember, "lfs", "install", "--local")
    commit(ember, {".gitattributes": "*.csv filter=lfs -text\n", "touched.csv": "1,2\n", "edited.csv": "3,4\n"})
    claude.join()
    os.utime(ember / "touched.csv", (1, 1))
    assert workplace("claude").merge_commands("Nothing") == []

    write(ember, {"edited.csv": "5,6\n"})

    assert printed() == "# modified edited.csv (in Git LFS, not shown)\n"
    assert workplace("claude").changed_paths() == ["edited.csv"]


def test_reading_writes_nothing_to_the_repository_and_needs_no_lock(claude, ember, printed):
    claude.join()
    commit(ember, {"src/a.py": "committed\n"})
    (ember / "README.md").rename(ember / "moved.md")
    write(ember, {"new.py": "x\n", "src/b.py": "old\n", ".git/index.lock": ""})

    def state():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in ember.rglob("*")}

    before = state()
    assert "+x" in printed()
    assert workplace("claude").changed_paths() == ["README.md", "moved.md", "new.py", "src/a.py"]
    assert state() == before


@pytest.mark.parametrize(
    "setting",
    [
        ("config", "diff.noprefix", "true"),
        ("config", "color.ui", "always"),
        ("update-index", "--split-index"),
        ("update-index", "--index-version", "4"),
        ("sparse-checkout", "set", "--sparse-index", "src"),
        ("gc", "-q"),
    ],
)
def test_how_the_person_has_set_up_git_makes_no_difference(claude, ember, setting):
    commit(ember, {"docs/guide.md": "x\n"})
    claude.join()
    git(ember, *setting)
    write(ember, {"src/a.py": "new\n", "src/c.py": "new\n"})

    assert shown(claude).splitlines()[1:4] == [
        "modified src/a.py (+1 -1)",
        "added src/c.py (+1 -0)",
        "diff --git a/src/a.py b/src/a.py",
    ]


def test_the_persons_line_ends_and_ignored_files_are_respected(claude, ember, home):
    write(home, {"ignored": "*.tmp\n"})
    git(ember, "config", "core.excludesFile", "~/ignored")
    git(ember, "config", "core.autocrlf", "true")
    claude.join()
    write(
        ember,
        {"src/a.py": "old\r\n", "src/b.py": "old\r\nnew\r\n", "a.tmp": "", "b.log": "", ".git/info/exclude": "*.log"},
    )

    assert [line for line in shown(claude).splitlines() if line.endswith(")")] == ["modified src/b.py (+1 -0)"]


def test_a_repository_with_sha256_ids_is_read(site, home):
    git(home, "init", "-q", "--object-format=sha256", "new")
    commit(home / "new", {"a": "1\n"})
    ada = site.agent("ada", home / "new").join()
    write(home / "new", {"a": "2\n", "b": "3\n"})

    assert "2 files, +2 -1" in shown(ada, "ada")


def test_a_merge_that_stopped_at_a_conflict_is_shown_as_it_stands(site, ember):
    ada, tree = worker(site, ember, "ada")
    commit(tree, {"src/a.py": "ada\n"})
    commit(ember, {"src/a.py": "main\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(tree, "merge", "main")

    assert "+<<<<<<< HEAD" in shown(ada, "ada")
    assert workplace("ada").conflicts([]).with_base == ["src/a.py"]


def test_the_tool_begins_with_the_files_and_its_pages_hold_every_line(claude, codex, ember):
    claude.join()
    files = {f"f{number:03}.txt": f"only in {number}\n" * 9 for number in range(300)}
    write(ember, files | {"long.txt": "".join(f"row {row} é\n" for row in range(9000)), "wide.js": "x" * 90_000})

    first = shown(codex)
    count = int(re.search(r"\nPage 1 of (\d+).* page=2", first)[1])
    pages = [first, *(shown(codex, page=page) for page in range(2, count + 1))]

    assert first.splitlines()[1:301] == [f"added {name} (+9 -0)" for name in files]
    assert max(len(page.encode()) for page in pages) < 25_000
    assert sum(page.count("\n+only in") + page.count("\n+row ") for page in pages) == 300 * 9 + 9000
    assert any(page.startswith("(the rest of long.txt)") for page in pages)
    assert "[88,001 more characters]" in pages[-1]
    assert f"from 1 to {count}" in codex.refused("changes", me=None, of="claude", page=count + 1)
    assert shown(codex, path="f007.txt").count("diff --git") == 1
    assert "nothing at 'src'" in codex.refused("changes", me=None, of="claude", path="src")


def test_json_and_no_changes(claude, ember, printed):
    claude.join()
    assert printed() == ""
    write(ember, {"src/a.py": "new\n"})

    answer = json.loads(printed("--json", name="@CLAUDE@ember"))

    assert (answer["base"], answer["base_branch"]) == (git(ember, "rev-parse", "HEAD").strip(), "main")
    assert [(file["path"], file["added"], file["removed"]) for file in answer["files"]] == [("src/a.py", 1, 1)]
    assert answer["diff"] == printed()


def test_where_there_is_no_diff_the_answer_says_why(site, claude, ember, home):
    (plain := home / "plain").mkdir()
    site.agent("plain", plain).join()
    site.agent("nowhere", "ember").join()
    _, tree = worker(site, ember, "ada")
    shutil.rmtree(tree)

    for name, why in {
        "nobody": "there is no 'nobody' in ember. Here now: nowhere, ada.",
        "ada": f"the checkout {tree} is gone.",
        "plain@plain": "is not a git checkout",
        "nowhere": "its checkout is not known",
    }.items():
        done = site.cli("changes", name, cwd=ember)
        assert (done.returncode, done.stdout) == (1, "")
        assert why in done.stderr
