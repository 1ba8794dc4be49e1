"""All that the guard knows about commands. To teach it another, add a line here and a case to tests/guard/commands.txt.

A key is a program's name, or its name and first word. Options are listed in one string, separated by spaces.
"""

from claims.shell import files, git, launchers, listings
from claims.shell.call import Call, Rule
from claims.shell.files import Copies, Deletes, Edits, Formats, Writes, WritesTo
from claims.shell.find import find
from claims.shell.launchers import Runs
from claims.shell.listings import Searches
from claims.shell.python import python

PYTHON = "py pyi"
SCRIPTS = "js jsx mjs cjs ts tsx mts cts vue svelte"
WEB = f"{SCRIPTS} json jsonc css scss less html md mdx yaml yml graphql"
RUFF_VALUED = "--config --select --ignore --extend-select --line-length --target-version --output-format"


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
    "isort": Formats(PYTHON, unless="-c --check --check-only --diff -d --stdout", valued="--profile -l"),
    "ruff format": Formats(PYTHON, unless="--check --diff --stdin-filename", valued=RUFF_VALUED, default="."),
    "ruff check": Formats(PYTHON, "--fix --fix-only", "--diff --stdin-filename", RUFF_VALUED, default="."),
    **each("autopep8, autoflake, yapf", Formats(PYTHON, when="-i --in-place")),
    "prettier": Formats(WEB, when="-w --write", valued="--config --plugin --parser --log-level"),
    "eslint": Formats(SCRIPTS, when="--fix", valued="-c --config --ext --rule --max-warnings", default="."),
    **each("biome format, biome check, biome lint", Formats(f"{SCRIPTS} json css", "--write --fix", default=".")),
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
    **each("pnpm, pnpm exec, pnpm dlx, yarn, yarn dlx", Runs(chdir="-C --dir --cwd", unless="-r -F --filter")),
    **each("uv run, uvx", Runs(valued="--with --from -p --python --project --extra --group", chdir="--directory")),
    **each("poetry run, pipx run, pdm run, bundle exec", Runs()),
    # git, which hands `git -C x reset` on as `git-reset`
    "git": git.git,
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
    "git-ls-files": git.ls_files,
    **each("git-status, git-log, git-show, git-blame, git-branch, git-fetch, git-push, git-grep", reads),
    # Printing paths or text for the next command
    "echo": listings.echo,
    "printf": listings.printf,
    "pwd": listings.pwd,
    "cat": listings.cat,
    "ls": listings.ls,
    **each("grep, egrep", Searches()),
    "rg": Searches(recursive=True),
    # Reading
    **each("head, tail, nl, wc, cut, tr, diff, cmp, stat, file, tree, du, jq, which, basename, dirname", reads),
    **each("test, true, false, :, set, exit, sleep, date, ps, mkdir, meat-proxy", reads),
}
