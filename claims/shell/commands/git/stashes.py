"""Rules for the stash, which all the worktrees of a repository share."""

import re

from claims.shell.call import Call
from claims.shell.commands.git import harms
from claims.shell.commands.git.harms import FROM_FILE, STASHES
from claims.shell.effects import Work

STASH = ("stash", "refs/stash")
NUMBERED = re.compile(r"(?:(?:refs/)?stash@\{)?(\d{1,6})\}?")


def stash(call: Call) -> None:
    options = call.options(f"-m --message {FROM_FILE}", flags="--staged --include-untracked --all --patch --keep-index")
    has_action = options.operands and options.before_dashes != 0
    action, *words = options.operands if has_action else ["push", *options.operands]
    if action in ("push", "save"):
        takes = Work.STAGED if options.has("-S --staged") else Work.TRACKED
        takes |= Work.NEW if options.has("-u --include-untracked -a --all") else Work(0)
        takes |= Work.IGNORED if options.has("-a --all") else Work(0)
        STASHES.note(call, "git stash", takes, harms.pathspecs(call, options, words) if action == "push" else [])
    if action in ("push", "save", "store"):
        harms.makes(call, "stash")
        call.earlier.stashes += 1
    elif action in ("drop", "pop", "branch"):
        drop(call, f"git stash {action}", [*words[action == "branch" :], "0"][0])
    elif action == "clear":
        clear(call, "git stash clear")
    if action not in ("list", "show", "create"):
        call.may_write_more()


def drop(call: Call, name: str, entry: str) -> None:
    """The numbers shift with what this same script has pushed and dropped."""
    if not (found := NUMBERED.fullmatch("0" if entry in STASH else entry)):
        clear(call, name)  # It could be any of them.
        return
    number = int(found[1])
    if number >= call.earlier.stashes:
        harms.undoes(call, name, "stash", ["-g", "-1", f"--skip={number - call.earlier.stashes}", "refs/stash"])
    if number == 0 or number < call.earlier.stashes:
        call.earlier.stashes -= 1


def clear(call: Call, name: str) -> None:
    harms.undoes(call, name, "stash", ["-g", "refs/stash"])


def reflog(call: Call) -> None:
    """The stash is a reflog."""
    options = call.options()
    action, *entries = options.operands or ["show"]
    if options.has("-n --dry-run"):
        return
    if action == "delete":
        for entry in entries:
            if "stash@" in entry:
                drop(call, "git reflog delete", entry)
    elif action in ("expire", "drop") and (options.has("--all") or set(entries) & set(STASH)):
        clear(call, f"git reflog {action}")
