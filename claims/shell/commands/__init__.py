"""All that the guard knows about commands. To teach it another, add a line here and a case to the tests' commands.txt.

A key is a program's name, or its name and first word. Options are listed in one string, separated by spaces.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from claims.shell.call import Call, Rule
from claims.shell.commands import files, find, git, launchers, listings, mac, patches, powershell, python, windows
from claims.shell.commands.files import Copies, Deletes, Edits, Formats, Writes, WritesTo
from claims.shell.commands.launchers import Runs
from claims.shell.commands.listings import Searches
from claims.shell.effects import Output, unknown
from claims.shell.view import MAX_WORD

PYTHON = "py pyi"
SCRIPTS = "js jsx mjs cjs ts tsx mts cts vue svelte"
WEB = f"{SCRIPTS} json jsonc css scss less html md mdx yaml yml graphql"
RUFF_VALUED = "--config --select --ignore --extend-select --line-length --target-version --output-format"
ISORT_VALUED = "--profile -l -w -p --src --src-path --sp --settings-path --settings-file"
# What a package manager takes for its own command or the project's script, though the table has a program so named.
PACKAGE_COMMANDS = "install rm unlink ln patch test env set"
# Programs that are installed in folders of any name, such as `PowerShell/7`.
ANYWHERE = re.compile(r"pwsh|.+\.exe", re.IGNORECASE)
NOT_READ: Rule = Call.may_write_more


def reads(call: Call) -> None:
    """Changes no file, so a change that happens meanwhile is somebody else's."""


def each(names: str, rule: Rule) -> dict[str, Rule]:
    return {name.strip(): rule for name in names.split(",")}


COMMANDS: dict[str, Rule] = {
    # Writing, moving and deleting
    "tee": files.tee,
    "sponge": Writes(),
    "truncate": Writes(valued="-s --size -r --reference"),
    "touch": files.touch,
    "mkdir": files.mkdir,
    "dd": files.dd,
    **each("tar, bsdtar", files.tar),
    "sort": listings.sort,
    "curl": WritesTo("-o --output", valued="-H -d -X -u -A -F -e -w -b -m"),
    "base64": WritesTo("-o --output", valued="-b -w"),
    "wget": WritesTo("-O --output-document"),
    **each("rm, unlink, srm", Deletes()),
    **each("rimraf, trash, trash-put, rmtrash", Deletes(always_recursive=True)),
    **each("gzip, bzip2, xz", Deletes(valued="-S -T", unless="-c --stdout -k --keep -l --list -t --test")),
    "shred": Deletes(valued="-n -s"),
    "cp": Copies(slash_means_contents=None),
    "mv": Copies(moves=True, replaces_links=True),
    "ln": Copies(unless="", replaces_links=True),
    "install": Copies(valued="-m --mode -o --owner -g --group -B -f", unless="-d --directory"),
    "ditto": mac.ditto,
    "xcopy": windows.xcopy,
    "robocopy": windows.robocopy,
    "rsync": Copies(valued="-e", into="", unless=f"-n --dry-run {files.LEAVES_SOME_OUT}", slash_means_contents=True),
    # Editing in place
    # BSD's takes a backup's suffix as the next word. That passes for the program, and the program for no file.
    "sed": Edits("-i -I --in-place", "-e --expression -f --file", attached="-i -I"),
    "perl": Edits("-i", "-e -E", valued="-I", attached="-i -M -m -F -C -x", runs_code=True),
    "ruby": Edits("-i", "-e", valued="-I -r", attached="-i -F", runs_code=True),
    **each("ed, ex", Writes(valued="-p -c")),
    "yq": Edits("-i --inplace --in-place", "--from-file", valued="-o -p -I"),
    **each("awk, gawk", files.awk),
    "plutil": mac.plutil,
    "plistbuddy": mac.plistbuddy,
    "patch": patches.patch,
    **each("apply_patch, applypatch, apply-patch", patches.apply_patch),
    **each("python, python3, py", python.python),
    # Formatters
    "black": Formats(PYTHON, unless="--check --diff -c --code", valued="--config -l --line-length -t"),
    "isort": Formats(PYTHON, unless="-c --check --check-only --diff -d --stdout", valued=ISORT_VALUED),
    "ruff format": Formats(PYTHON, unless="--check --diff --stdin-filename", valued=RUFF_VALUED, default="."),
    "ruff check": Formats(PYTHON, "--fix --fix-only", "--diff --stdin-filename", RUFF_VALUED, default="."),
    **each("autopep8, autoflake, yapf", Formats(PYTHON, when="-i --in-place")),
    "prettier": Formats(WEB, when="-w --write", valued="--config --plugin --parser --log-level"),
    "eslint": Formats(SCRIPTS, when="--fix", valued="-c --config --ext --rule --max-warnings", default="."),
    **each(
        "biome format, biome check, biome lint",
        Formats(f"{SCRIPTS} json css", "--write --fix", "--staged --changed", default="."),
    ),
    "deno fmt": Formats(WEB, unless="--check", valued="-c --config", default="."),
    **each("gofmt, goimports, gofumpt", Formats("go", when="-w", valued="-r -local", whole=True)),
    "go fmt": Formats("go", unless="-n", whole=True),
    "rustfmt": Formats("rs", unless="--check --emit", valued="--edition --config"),
    "cargo fmt": Formats("rs", unless="--check -p --package --manifest-path", default="."),
    "clang-format": Formats("c h cc cpp cxx hpp m", when="-i", unless="-n --dry-run", whole=True),
    "shfmt": Formats("sh bash", when="-w --write", valued="-i -ln", whole=True),
    "rubocop": Formats("rb", when="-a -A --autocorrect --autocorrect-all", valued="-c --only", default="."),
    # Running other commands
    **each("sh, bash, zsh, dash, ash, ksh, fish", launchers.shell),
    **each("source, .", launchers.source),
    **each("pwsh, powershell", powershell.powershell),
    "cmd": powershell.cmd,
    **each("watch, hyperfine, tmux, screen, concurrently, entr, watchexec, sg", launchers.runs_lines),
    "parallel": launchers.parallel,
    "xargs": launchers.xargs,
    "find": find.find,
    "sudo": Runs(valued="-u -g -p --user", chdir="-D --chdir", unless="-l"),
    "env": Runs(valued="-u --unset -P", chdir="-C --chdir", script="-S --split-string"),
    "timeout": Runs(valued="-k -s --kill-after --signal", skip=1),
    "command": launchers.command,
    **each("exec, time, nohup, nice, stdbuf", Runs(valued="-n -o -e -f")),
    **each("npx, bunx, pnpx, npm exec", Runs(valued="-p --package", script="-c --call", unless="-w --workspace")),
    **each("pnpm, yarn, pdm run", Runs(chdir="-C --dir --cwd", unless="-r -F --filter", own=PACKAGE_COMMANDS)),
    **each("pnpm exec, pnpm dlx, yarn dlx", Runs(chdir="-C --dir --cwd", unless="-r -F --filter")),
    **each("uv run, uvx", Runs(valued="--with --from -p --python --project --extra --group", chdir="--directory")),
    **each("poetry run, pipx run, bundle exec", Runs()),
    **each("git, hub", git.git),
    # Printing paths or text for the next command
    "echo": listings.echo,
    "print": listings.zsh_print,
    "printf": listings.printf,
    "yes": listings.yes,
    "which": listings.which,
    "dirname": listings.dirname,
    **each("realpath, readlink", listings.realpath),
    "pwd": listings.pwd,
    "cat": listings.cat,
    "ls": listings.ls,
    "grep": Searches(),
    "egrep": Searches(extended=True),
    "rg": Searches(recursive=True, extended=True),
    # Reading
    **each("head, tail, nl, wc, cut, tr, diff, cmp, stat, file, tree, du, jq, basename", reads),
    **each("test, true, false, :, set, sleep, date, ps, meat-proxy", reads),
    **each("[, let, wait, alias, type, whereis, whatis, hash, man, info, help, tldr, apropos, history", reads),
    **each(
        "less, more, bat, ag, ack, fgrep, pgrep, logger, notify-send, say, cowsay, figlet",
        reads,
    ),
    **each("whence, where, setopt, unsetopt, pbcopy, pbpaste, mdfind, mdls, md5, shasum, sw_vers", reads),
    # Their words are not a command for this checkout: they run it elsewhere, or have an `rm` or a `patch` of their own
    **each("ssh, mosh, docker, podman, docker-compose, kubectl, oc, helm, vagrant, adb, lxc, multipass", NOT_READ),
    **each("aws, gcloud, gsutil, az, mc, rclone, hdfs, terraform, fly, heroku, gh, glab, claude, codex", NOT_READ),
    **each("npm, pip, pip3, apt, apt-get, brew, cargo, go, make, just, pytest, jest, vitest, open", NOT_READ),
}
# Homebrew installs GNU's programs with a `g` before their names.
GNU = """
    sed find xargs grep egrep tar patch ed rm unlink shred cp mv ln install tee truncate touch mkdir dd sort base64
    env timeout nice nohup stdbuf echo printf cat ls realpath readlink dirname head tail wc cut tr stat du date
"""
COMMANDS |= {f"g{name}": COMMANDS[name] for name in GNU.split()}


def run_command(call: Call) -> Output:
    """Look up the first of the call's words in the table, and give its rule the rest."""
    call.view.spend()
    if not call.words:
        return unknown
    if "/" in call.words[0] and not call.words[0].startswith("/"):
        call.may_write_more()  # A project's own `bin/test` may write anything.
    if key := key_of(call.words):
        return COMMANDS[key](replace(call, words=call.words[len(key.split()) :])) or unknown
    launchers.unknown_program(replace(call, words=call.words[1:]), lambda words: COMMANDS.get(key_of(words) or ""))
    return unknown


def key_of(words: Sequence[str]) -> str | None:
    if len(words[0]) > MAX_WORD:
        return None
    folder, slash, program = words[0].replace("\\", "/").rpartition("/")
    if slash and not (folder.endswith(("bin", "/usr/libexec", "/Scripts", "/cmd")) or ANYWHERE.fullmatch(program)):
        return None  # A project's `scripts/install` is not the program of that name.
    # `.venv/bin/ruff`, `prettier@3`, `python3.12`, `git.exe` and zsh's `=git` are all known by their plain names.
    name = re.sub(r"^=|@.*|(?<=python3)\.\d+$|\.exe$", "", program.lower())
    return next((key for key in (" ".join([name, *words[1:2]]), name) if key in COMMANDS), None)
