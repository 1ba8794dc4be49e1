"""Rules for the git commands that delete or move a branch, and so may leave commits on none."""

from claims.shell.call import Call
from claims.shell.commands.git import harms, stashes
from claims.shell.commands.git.settings import ask


def move(call: Call, name: str, branch: str, target: str | None = None) -> None:
    """With no target, it is deleted. A commit that another branch has is not lost."""
    branch = branch.removeprefix("refs/heads/")
    kept = [f"--exclude={branch}", "--branches", "--remotes", *([target] if target and target[0] != "-" else [])]
    harms.undoes(call, name, "commit", [f"refs/heads/{branch}", "--not", *kept])


def branch(call: Call) -> None:
    options = call.options("-u --set-upstream-to --format --sort", flags="--force --delete --move --copy --remotes")
    names, is_forced = options.operands, options.has("-f --force -D -M -C")
    if not (is_forced and names) or options.has("-r --remotes"):
        return
    if options.has("-d -D --delete"):
        for each in names:
            move(call, "git branch -D", each)
    elif options.has("-m -M --move -c -C --copy"):
        move(call, "git branch -M", names[-1], names[0] if names[1:] else "HEAD")
    else:
        move(call, "git branch --force", names[0], [*names, "HEAD"][1])


def update_ref(call: Call) -> None:
    options = call.options("-m")
    ref, target = [*options.operands, "", ""][:2]
    if ref in stashes.STASH and options.has("-d"):
        stashes.clear(call, "git update-ref -d")
    elif ref == "HEAD" or (target and ref == ask(call, "symbolic-ref", "-q", "HEAD").strip()):
        harms.rewinds(call, "git update-ref", target or "HEAD~")
    elif ref.startswith("refs/heads/"):
        move(call, "git update-ref", ref, None if options.has("-d") else target)


def filter_branch(call: Call) -> None:
    call.may_write_more()
    harms.undoes(call, "git filter-branch", "commit", ["HEAD"], anywhere=False)
