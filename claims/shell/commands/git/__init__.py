"""Rules for git. The table has every command of git's that can lose work, and `git` hands each its own words."""

import difflib
import shlex
from dataclasses import replace
from functools import partial

from claims.shell.call import Call, Rule
from claims.shell.commands.files import Copies
from claims.shell.commands.git import branches, checkouts, committing, discarding, listings, merging, stashes
from claims.shell.commands.git.settings import FALSE, SETTING, config, setting
from claims.shell.effects import UNKNOWN, Output

WRITING: dict[str, Rule] = {
    "add": committing.add,
    "am": partial(merging.sequencer, "git am"),
    "apply": discarding.apply,
    "bisect": merging.bisect,
    "branch": branches.branch,
    "checkout": discarding.checkout,
    "checkout-index": discarding.checkout_index,
    "cherry-pick": partial(merging.sequencer, "git cherry-pick"),
    "clean": discarding.clean,
    "commit": committing.commit,
    "filter-branch": branches.filter_branch,
    "merge": merging.merge,
    "merge-file": merging.merge_file,
    "mv": Copies(unless="-n --dry-run", moves=True, replaces_links=True),
    "pull": merging.pull,
    "read-tree": discarding.read_tree,
    "rebase": merging.rebase,
    "reflog": stashes.reflog,
    "reset": discarding.reset,
    "restore": discarding.restore,
    "revert": partial(merging.sequencer, "git revert"),
    "rm": discarding.remove,
    "sparse-checkout": checkouts.sparse_checkout,
    "stage": committing.add,
    "stash": stashes.stash,
    "submodule": checkouts.submodule,
    "switch": discarding.switch,
    "update-index": committing.update_index,
    "update-ref": branches.update_ref,
    "worktree": checkouts.worktree,
}
DESTRUCTIVE = frozenset(WRITING)
# They change no file of a checkout, unless they are told to write their output to one.
READING = """
    status log show blame annotate fetch push remote tag describe shortlog rev-list cat-file ls-tree ls-remote show-ref
    for-each-ref merge-base merge-tree check-ignore check-attr diff-tree diff-index diff-files range-diff cherry help
    version var name-rev symbolic-ref notes gc fsck prune repack count-objects hash-object write-tree commit-tree
    format-patch whatchanged
"""
RULES: dict[str, Rule] = {
    **WRITING,
    **dict.fromkeys(READING.split(), listings.prints),
    "archive": listings.archive,
    "clone": checkouts.clone,
    "config": config,
    "diff": listings.diff,
    "grep": listings.grep,
    "init": checkouts.init,
    "ls-files": listings.ls_files,
    "rev-parse": listings.rev_parse,
}
MAX_ALIASES = 10  # One inside another. Git refuses a loop of them.


def git(call: Call, depth: int = 0) -> Output | None:
    """Takes off git's own options. They are handed on as variables, which is also how git's children get them."""
    options = call.options("-C -c --git-dir --work-tree --namespace --config-env", leading=True)
    for folder in options.all("-C"):
        call = call.inside(folder)
    variables = dict(call.variables)
    for option, name in (("--git-dir", "GIT_DIR"), ("--work-tree", "GIT_WORK_TREE")):
        if folder_given := options.last(option):
            variables[name] = folder_given
    for key, equals, value in (pair.partition("=") for pair in options.all("-c")):
        variables[SETTING + key.lower()] = value if equals else "true"
    for key, _, name in (pair.partition("=") for pair in options.all("--config-env")):
        variables[SETTING + key.lower()] = variables.get(name, UNKNOWN)
    if not options.operands or options.has("-h --help") or options.operands[1:2] in (["-h"], ["--help"]):
        return None
    name, *words = options.operands
    call = replace(call, words=words, variables=variables)
    return RULES[name](call) if name in RULES else other(call, name, depth)


def other(call: Call, name: str, depth: int) -> Output | None:
    """An alias, a slip that git is set to correct, or a program of its own."""
    call.may_write_more()
    meaning = setting(call, f"alias.{name}") or corrected(call, name)
    if meaning.startswith("!"):
        at_top = replace(call, cwd=call.cwd and call.view.disk.checkout(call.cwd).root)
        return at_top.script(f'{meaning[1:]} "$@"', call.words)
    if not meaning or depth > MAX_ALIASES:
        return call.run([UNKNOWN, *call.words])
    try:
        return git(replace(call, words=[*shlex.split(meaning), *call.words]), depth + 1)
    except ValueError:
        return None


def corrected(call: Call, name: str) -> str:
    if setting(call, "help.autocorrect") in (*FALSE, "never", "show", "prompt"):
        return ""
    return "".join(difflib.get_close_matches(name[:50], RULES, n=1, cutoff=0.75))
