"""Rules for the git commands that stage and commit."""

from claims.shell.call import Call, Options
from claims.shell.commands.git import harms
from claims.shell.commands.git.harms import COMMITS, FROM_FILE, STAGES
from claims.shell.commands.git.settings import repository
from claims.shell.effects import Work, unknown

COMMIT_VALUED = f"""
    -m --message -F --file -C -c --reuse-message --reedit-message --author --date --fixup --squash -t --template
    --trailer --cleanup {FROM_FILE}
"""
PICKING = "-p --patch --interactive"


def takes_nothing_unasked(call: Call, options: Options) -> bool:
    """A dry run, an index of its own, or a choice of hunks with no answers piped in."""
    is_picked = options.has(PICKING) and call.stdin is unknown
    return is_picked or options.has("--dry-run") or "GIT_INDEX_FILE" in call.variables


def add(call: Call) -> None:
    options = call.options(FROM_FILE, flags=f"--all --update --force --dry-run --intent-to-add {PICKING}")
    paths = harms.pathspecs(call, options, options.operands)
    if takes_nothing_unasked(call, options) or options.has("-n -i -e -N --intent-to-add"):
        return
    if paths or options.has(f"-A --all -u --update {PICKING}"):
        takes = Work.UNSTAGED if options.has(f"-u --update {PICKING}") else Work.UNSTAGED | Work.NEW
        STAGES.note(call, "git add", takes | (Work.IGNORED if options.has("-f --force") else Work(0)), paths)


def update_index(call: Call) -> None:
    options = call.options("--chmod --cacheinfo")
    paths = call.stdin().splitlines() if options.has("--stdin") else options.operands
    only_marks = any("assume" in name or "skip" in name for name in options.values)
    if paths and not only_marks and not takes_nothing_unasked(call, options):
        STAGES.note(call, "git update-index", Work.UNSTAGED | Work.NEW, paths)


def commit(call: Call) -> None:
    call.may_write_more()  # Its hooks may format files.
    flags = f"--all --amend --only --include --dry-run --allow-empty {PICKING}"
    options = call.options(COMMIT_VALUED, flags=flags, attached="-S -u")
    if options.has("--dry-run") or not (where := repository(call)):
        return
    if options.has("--amend"):
        harms.rewinds(call, "git commit --amend", "HEAD~")
    harms.makes(call, "commit")
    call.earlier.commits[where.top] = call.earlier.commits.get(where.top, 0) + 1
    if takes_nothing_unasked(call, options):
        return
    paths = harms.pathspecs(call, options, options.operands)
    if options.has("-a --all"):
        COMMITS.note(call, "git commit -a", Work.TRACKED)
    elif paths:
        COMMITS.note(call, "git commit", Work.TRACKED, paths)
    takes_the_index = options.has("-i --include") or not (paths or options.has("-a --all -o --only"))
    if takes_the_index and not call.earlier.index_changed:
        COMMITS.note(call, "git commit", Work.STAGED)
