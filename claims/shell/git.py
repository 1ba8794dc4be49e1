"""Rules for git: which uncommitted work each command would discard or take along."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from claims.shell.call import Call, Output
from claims.shell.effects import UNKNOWN, Sweep, Work
from claims.shell.files import apply_diffs
from claims.shell.listings import listing

RESTORE_YOURS = "git restore -- <your files>"
COMMIT_VALUED = "-m --message -F --file -C -c --author --date --fixup --squash -t --template --trailer --cleanup"
NOT_PLAIN = "-h --help -p --patch --interactive --dry-run --pathspec-from-file"
# The server runs these searches itself, so no option that starts a program is among them.
GREP_UNDERSTOOD = "-l --name-only --files-with-matches -e -E -F -P -w -i -I -z"
ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def git(call: Call) -> Output | None:
    """Takes off git's own options, so that the table can name `git reset` and the rest."""
    options = call.options("-C -c --git-dir --work-tree --namespace", leading=True)
    if options.has("--git-dir --work-tree") or any(name in call.variables for name in ELSEWHERE):
        call.shrug()
        return None
    for folder in options.all("-C"):
        call = call.inside(folder)
    return call.run([f"git-{options.operands[0]}", *options.operands[1:]]) if options.operands else None


@dataclass(frozen=True)
class Harm:
    what: str
    instead: str

    def note(self, call: Call, name: str, takes: Work, pathspecs: Sequence[str] = ()) -> None:
        call.shrug()
        known = tuple(spec for spec in pathspecs if spec and UNKNOWN not in spec)
        # Exclusions on their own would mean "everything else".
        if len(known) < len(pathspecs) and (not known or any(spec.startswith(":") for spec in pathspecs)):
            return
        if (folder := call.path(".")) and not any(map(folder.is_relative_to, call.effects.new_repositories)):
            call.effects.sweeps.append(Sweep(name, self.what, self.instead, takes, folder, known))


DISCARDS = Harm("discard", RESTORE_YOURS)
STASHES = Harm("stash away", "git stash push -- <your files>")
CLEANS = Harm("delete", "git clean -f -- <your files>")
STAGES = Harm("stage", "git add -- <your files>")
COMMITS = Harm("commit", "git commit -m <message> -- <your files>")


def init(call: Call) -> None:
    """From here on, git in that folder no longer reaches the checkout around it."""
    folder = call.path(next(iter(call.options("-b --initial-branch --template").operands), "."))
    if folder and not call.view.disk.exists(folder / ".git"):
        call.effects.new_repositories.append(folder)


def reset(call: Call) -> None:
    call.shrug()
    if call.options().has("--hard"):
        DISCARDS.note(call, "git reset --hard", Work.TRACKED)
    else:
        call.effects.index_changed = True


def checkout(call: Call) -> None:
    call.shrug()
    options = call.options("-b -B --orphan --conflict")
    words, split = options.operands, options.before_dashes
    if options.has(NOT_PLAIN):
        return
    if split is None:
        branching = options.has("-b -B --orphan --detach -t --track")
        split = len(words) if branching else 1 if words and is_revision(call, words[0]) else 0
    if words[split:]:
        overwrite(call, "git checkout", words[0] if split else None, words[split:])
    elif options.has("-f --force"):
        DISCARDS.note(call, "git checkout --force", Work.TRACKED)


def is_revision(call: Call, word: str) -> bool:
    """A word that could be either is a branch to git, so git is asked when there is a file of that name."""
    path = call.path(word)
    if not (call.cwd and path and (call.view.disk.exists(path) or "*" in word or word.startswith(":"))):
        return True
    return (
        word != "." and call.view.disk.git(call.cwd, ["rev-parse", "-q", "--verify", f"{word}^{{commit}}"]) is not None
    )


def switch(call: Call) -> None:
    call.shrug()
    if call.options("-c -C --create --force-create").has("-f --force --discard-changes"):
        DISCARDS.note(call, "git switch --discard-changes", Work.TRACKED)


def restore(call: Call) -> None:
    options = call.options("-s --source")
    staged = options.has("-S --staged")
    if staged and not options.has("-W --worktree"):
        call.effects.index_changed = True
    elif options.operands and not options.has(NOT_PLAIN):
        overwrite(call, "git restore", options.last("-s --source") or ("HEAD" if staged else None), options.operands)


def overwrite(call: Call, name: str, source: str | None, pathspecs: list[str]) -> None:
    DISCARDS.note(call, name, Work.TRACKED if source else Work.UNSTAGED, pathspecs)
    if source not in (None, "HEAD", "@"):
        call.writes(pathspecs)


def stash(call: Call) -> None:
    options = call.options("-m --message")
    action, *pathspecs = (
        options.operands if options.operands and options.before_dashes != 0 else ["push", *options.operands]
    )
    if action in ("push", "save") and not options.has(NOT_PLAIN):
        takes = Work.STAGED if options.has("-S --staged") else Work.TRACKED
        if options.has("-u --include-untracked -a --all"):
            takes |= Work.NEW
        STASHES.note(call, "git stash", takes, pathspecs if action == "push" else [])
    elif action not in ("list", "show"):
        call.shrug()


def clean(call: Call) -> None:
    call.shrug()
    options = call.options("-e --exclude")
    if options.has("-f --force") and not options.has(f"-n -i -X -e --exclude {NOT_PLAIN}"):
        takes = Work.NEW if options.has("-d") or options.operands else Work.UNTRACKED
        CLEANS.note(call, "git clean", takes, options.operands or ["."])


def add(call: Call) -> None:
    options = call.options()
    if (options.operands or options.has("-A --all -u --update")) and not options.has(f"-n -i -e -N {NOT_PLAIN}"):
        takes = Work.UNSTAGED if options.has("-u --update") else Work.UNSTAGED | Work.NEW
        STAGES.note(call, "git add", takes, options.operands)


def commit(call: Call) -> None:
    call.shrug()  # Its hooks may format files.
    options = call.options(COMMIT_VALUED, attached="-S -u")
    if options.has(NOT_PLAIN):
        return
    if options.has("-a --all"):
        COMMITS.note(call, "git commit -a", Work.TRACKED)
    elif options.operands:
        COMMITS.note(call, "git commit", Work.TRACKED, options.operands)
    elif not (options.has("-o --only") or call.effects.index_changed):
        COMMITS.note(call, "git commit", Work.STAGED)


def remove(call: Call) -> None:
    options = call.options()
    if not options.has(f"-n --cached {NOT_PLAIN}"):
        for word in options.operands:
            call.takes_away("delete", word, recursive=options.has("-r"))


def apply(call: Call) -> None:
    options = call.options("-p -C --directory --include --exclude --whitespace")
    if not options.has("--check --stat --numstat --summary --cached --directory --include --exclude"):
        at_top = call.cwd and call.view.disk.checkout(call.cwd).root == call.cwd
        apply_diffs(call if at_top else replace(call, cwd=None), options.operands, options.last("-p") or "1")


def rev_parse(call: Call) -> Output | None:
    if list(call.words) == ["--show-toplevel"]:
        return lambda: str(call.view.disk.checkout(call.cwd).root) if call.cwd else UNKNOWN
    return None


def ls_files(call: Call) -> Output | None:
    options = call.options()
    return None if set(options.values) - {"-z"} else claimed_names(call, ["ls-files", "-z", "--", *options.operands])


def diff(call: Call) -> Output | None:
    options = call.options()
    if set(options.values) - {"-z", "--cached", "--staged", "--diff-filter"} != {"--name-only"}:
        return None
    return claimed_names(call, ["diff", "-z", *call.words])


def grep(call: Call) -> Output | None:
    options = call.options("-e")
    if not options.has("-l --name-only --files-with-matches") or set(options.values) - set(GREP_UNDERSTOOD.split()):
        return None
    return claimed_names(call, ["grep", "-z", *call.words])


def claimed_names(call: Call, arguments: list[str]) -> Output:
    def names() -> str:
        if call.cwd is None or UNKNOWN in "".join(arguments):
            return UNKNOWN
        printed = (call.view.disk.git(call.cwd, arguments) or "").split("\0")
        starts = tuple(map(str, call.view.claimed))
        return listing(name for name in printed if name and f"{call.cwd}/{name}".startswith(starts))

    return names
