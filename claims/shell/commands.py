"""All that the guard knows about commands. To teach it another, add a line here and a case to tests/guard/commands.txt.

A key is a program's name, or its name and first word. Options are listed in one string, separated by spaces.
"""

import re
from dataclasses import replace

from claims.shell import files, git, launchers, listings
from claims.shell.call import Call, Output, Rule, unknown
from claims.shell.files import Copies, Deletes, Edits, Formats, Writes, WritesTo
from claims.shell.find import find
from claims.shell.launchers import Runs
from claims.shell.listings import Searches
from claims.shell.python import python

PYTHON = "py pyi"
SCRIPTS = "js jsx mjs cjs ts tsx mts cts vue svelte"
WEB = f"{SCRIPTS} json jsonc css scss less html md mdx yaml yml graphql"
RUFF_VALUED = "--config --select --ignore --extend-select --line-length --target-version --output-format"
ISORT_VALUED = "--profile -l -w -p --src --src-path --sp --settings-path --settings-file"
# What a package manager takes for its own command or the project's script, though the table has a program so named.
PACKAGE_COMMANDS = "install rm unlink ln patch test env set"


def reads(call: Call) -> None:
    """Changes no file, so a change that happens meanwhile is somebody else's."""


def each(names: str, rule: Rule) -> dict[str, Rule]:
    return {name.strip(): rule for name in names.split(",")}


COMMANDS: dict[str, Rule] = {
    # Writing, moving and deleting
    **each("tee, sponge", Writes()),
    "truncate": Writes(valued="-s --size -r --reference"),
    "touch": files.touch,
    "dd": files.dd,
    "sort": WritesTo("-o --output", valued="-k -t -S -T"),
    "curl": WritesTo("-o --output", valued="-H -d -X -u -A -F -e -w -b -m"),
    "wget": WritesTo("-O --output-document"),
    **each("rm, unlink", Deletes()),
    "shred": Deletes(valued="-n -s"),
    "cp": Copies(),
    "mv": Copies(moves=True, replaces_links=True),
    "ln": Copies(unless="-n --no-dereference", replaces_links=True),
    "install": Copies(valued="-m --mode -o --owner -g --group", unless="-d --directory"),
    "rsync": Copies(valued="-e", into="", unless=f"-n --dry-run {files.LEAVES_SOME_OUT}", slash_means_contents=True),
    # Editing in place
    **each("sed, gsed", Edits("-i --in-place", "-e --expression -f --file", valued="-l", attached="-i")),
    "perl": Edits("-i", "-e -E", valued="-I", attached="-i -M -m -F -C -x", runs_code=True),
    "ruby": Edits("-i", "-e", valued="-I -r", attached="-i -F", runs_code=True),
    "yq": Edits("-i --inplace --in-place", "--from-file", valued="-o -p -I"),
    **each("awk, gawk", files.awk),
    "patch": files.patch,
    **each("python, python3", python),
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
    **each("sh, bash, zsh, dash", launchers.shell),
    "xargs": launchers.xargs,
    "find": find,
    "sudo": Runs(valued="-u -g -p --user", chdir="-D --chdir", unless="-l -i"),
    "env": Runs(valued="-u --unset", chdir="-C --chdir", unless="-S"),
    "timeout": Runs(valued="-k -s --kill-after --signal", skip=1),
    "command": Runs(unless="-v -V"),
    **each("exec, time, nohup, nice, stdbuf", Runs(valued="-n -o -e -f")),
    **each("npx, bunx, pnpx, npm exec", Runs(valued="-p --package", unless="-c -w --workspace")),
    **each("pnpm, yarn, pdm run", Runs(chdir="-C --dir --cwd", unless="-r -F --filter", own=PACKAGE_COMMANDS)),
    **each("pnpm exec, pnpm dlx, yarn dlx", Runs(chdir="-C --dir --cwd", unless="-r -F --filter")),
    **each("uv run, uvx", Runs(valued="--with --from -p --python --project --extra --group", chdir="--directory")),
    **each("poetry run, pipx run, bundle exec", Runs()),
    # git, which hands `git -C x reset` on as `git-reset`
    "git": git.git,
    "git-init": git.init,
    "git-reset": git.reset,
    "git-checkout": git.checkout,
    "git-switch": git.switch,
    "git-restore": git.restore,
    "git-stash": git.stash,
    "git-clean": git.clean,
    **each("git-add, git-stage", git.add),
    "git-commit": git.commit,
    "git-rm": git.remove,
    "git-mv": Copies(unless="-n --dry-run", moves=True, replaces_links=True),
    "git-apply": git.apply,
    "git-rev-parse": git.rev_parse,
    "git-diff": git.diff,
    "git-grep": git.grep,
    "git-ls-files": git.ls_files,
    **each("git-status, git-log, git-show, git-blame, git-branch, git-fetch, git-push", reads),
    # Printing paths or text for the next command
    "echo": listings.echo,
    "printf": listings.printf,
    "pwd": listings.pwd,
    "cat": listings.cat,
    "ls": listings.ls,
    "grep": Searches(),
    "egrep": Searches(extended=True),
    "rg": Searches(recursive=True, extended=True),
    # Reading
    **each("head, tail, nl, wc, cut, tr, diff, cmp, stat, file, tree, du, jq, which, basename, dirname", reads),
    **each("test, true, false, :, set, exit, sleep, date, ps, mkdir, meat-proxy", reads),
}


def run_command(call: Call) -> Output:
    """Look up the first of the call's words in the table, and give its rule the rest."""
    call.view.spend()
    if not call.words:
        return unknown
    folder, slash, program = call.words[0].rpartition("/")
    # `.venv/bin/ruff`, `prettier@3` and `python3.12` are all known by their plain names.
    name = re.sub(r"@.*|(?<=python3)\.\d+$", "", program)
    if slash and not folder.startswith("/"):
        call.shrug()  # A project's own `bin/test` may write anything.
    # Nor is its `scripts/install` the program of that name.
    if not slash or folder.endswith(("bin", "/Scripts")):
        for key, used in ((" ".join([name, *call.words[1:2]]), 2), (name, 1)):
            if rule := COMMANDS.get(key):
                return rule(replace(call, words=call.words[used:])) or unknown
    call.shrug()
    return unknown
