"""The checkout that commands.txt describes, and the guard's verdict on a command in it."""

import re
import subprocess
from pathlib import Path

from claims.guard.calls import ToolCall
from claims.guard.inspection import inspect

CLAIMED = ("src/api.py", "src/limiter.py", "config.json", "web", ".env")
COMMITTED = {
    ".gitignore": "__pycache__/\nnode_modules/\n.ruff_cache/\ndist/\n*.log\n.env\n",
    "README.md": "See src/api.py\n",
    "config.json": '{"port": 8080}\n',
    "port.diff": '--- a/config.json\n+++ b/config.json\n@@ -1 +1 @@\n-{"port": 8080}\n+{"port": 9090}\n',
    "src/api.py": "import os\n",
    "src/util.py": "import os\n",
    "web/app.ts": "export {}\n",
    "tests/test_util.py": "old_name = 1\n",
    "templates/src/api.py": "pass\n",
    "fixtures/src/other.py": "pass\n",
    "scripts/rename.py": "open('src/api.py', 'a').write('# renamed')\n",
}
UNCOMMITTED = {
    "src/api.py": "import os\ndef old_name( ):\n  return 1  # TODO\n",
    "src/limiter.py": "LIMIT = 5\n",
    "src/util.py": "old_name = only_in_util = 1\n",
    "web/app.ts": "export const app = 1\n",
    "web/new.ts": "export const fresh = 1\n",
    "web/node_modules/left-pad/index.js": "",
    "web/__pycache__/build.pyc": "",
    "web/dist/bundle.js": "",
    "web/debug.log": "",
    ".env": "PORT=1\n",
}
BUILT = {"node_modules", "__pycache__", "dist", "debug.log", "build.log"}
ALIASES = {"st": "status --short", "nuke": "reset --hard", "scrub": "!git nuke && git clean -fd"}


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def make_project(folder):
    write(folder, COMMITTED)
    (folder / "shortcut").symlink_to("src/api.py")
    git(folder, "init", "-q", "-b", "fix", "--template=")
    git(folder, "config", "user.name", "Sam")
    git(folder, "config", "user.email", "sam@example.com")
    for name, meaning in ALIASES.items():
        git(folder, "config", f"alias.{name}", meaning)
    write(folder, {"config.json": "{}\n"})
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    git(folder, "checkout", "-qb", "main")
    write(folder, COMMITTED)
    git(folder, "commit", "-qam", "Set the port")
    git(folder, "branch", "web")
    write(folder, UNCOMMITTED)
    return folder.resolve()


def claimed_work(project):
    files = [path for name in CLAIMED for path in (project / name, *(project / name).glob("**/*")) if path.is_file()]
    contents = {path: path.read_bytes() for path in files if not BUILT & set(path.relative_to(project).parts)}
    return contents, git(project, "ls-files", "--stage", "--", *CLAIMED)


def harmed(command, project, claimed=CLAIMED, language=None):
    """The claimed paths that the guard expects the command to change, relative to the project."""
    held = [project / name for name in claimed]
    places = inspect(ToolCall(None, "", str(project), command=command, language=language), held).places
    paths = [Path(place.path) for place in places]
    return {str(path.relative_to(project)) for path in paths if any(map(path.is_relative_to, held))}


def labelled(label):
    """Every command that is harmful, or every one that is harmless."""
    return cases(label, f"{label}, not run", f"{label} in zsh", f"{label} on a Mac, not run")


def cases(*sections, table="commands.txt"):
    _, *parts = re.split(r"^=== (.+)\n", Path(__file__).with_name(table).read_text("utf-8"), flags=re.MULTILINE)
    by_name = dict(zip(parts[::2], parts[1::2], strict=True))
    return [command for section in sections for command in by_name[section].strip().split("\n\n")]
