"""Rules for the git commands that overwrite or delete files of the checkout."""

from claims.shell.call import Call, Options
from claims.shell.commands import patches
from claims.shell.commands.git import branches, harms
from claims.shell.commands.git.harms import CLEANS, DISCARDS, FROM_FILE, RECURSION
from claims.shell.commands.git.settings import FALSE, ask, repository, setting
from claims.shell.effects import UNKNOWN, Work
from claims.shell.view import fits

SWITCHING = f"--force --discard-changes --merge --detach --track --patch {RECURSION}"


def discard_all(call: Call, name: str, options: Options, revision: str) -> None:
    DISCARDS.note(call, name, Work.TRACKED)
    if revision not in ("HEAD", "@"):
        DISCARDS.note(call, name, Work.NEW | Work.IGNORED, only_in=revision)
    harms.discard_in_submodules(call, name, options)


def reset(call: Call) -> None:
    call.may_write_more()
    options = call.options(FROM_FILE, flags=f"--hard --merge --keep --soft --mixed --patch {RECURSION}")
    revision = next(iter(options.operands[: options.before_dashes]), "HEAD")
    if options.has("--hard"):
        discard_all(call, "git reset --hard", options, revision)
    elif options.has("--merge"):
        DISCARDS.note(call, "git reset --merge", Work.STAGED)
    call.earlier.index_changed |= not options.has("--soft")
    if len(options.operands) == 1 and not options.has(f"-p --patch {FROM_FILE}") and is_revision(call, revision):
        harms.rewinds(call, "git reset", revision)


def checkout(call: Call) -> None:
    call.may_write_more()
    options = call.options(f"-b -B --orphan --conflict {FROM_FILE}", flags=SWITCHING)
    words, split = options.operands, options.before_dashes
    if split is None:
        branching = options.has("-b -B --orphan --detach -t --track")
        split = len(words) if branching else 1 if words and is_revision(call, words[0]) else 0
    source = words[0] if split else None
    if (paths := harms.pathspecs(call, options, words[split:])) or options.has("-p --patch"):
        overwrite(call, "git checkout", options, source, paths)
    else:
        change_branch(call, "git checkout", options, source, options.last("-B"))


def switch(call: Call) -> None:
    call.may_write_more()
    options = call.options("-c -C --create --force-create --orphan --conflict", flags=SWITCHING)
    change_branch(call, "git switch", options, next(iter(options.operands), None), options.last("-C --force-create"))


def change_branch(call: Call, name: str, options: Options, target: str | None, replaced: str | None) -> None:
    target = "@{-1}" if target == "-" else target
    if options.has("-f --force --discard-changes"):
        discard_all(call, f"{name} --force", options, target or "HEAD")
    elif target and options.has("-m --merge --conflict"):
        DISCARDS.note(call, f"{name} --merge", Work.TRACKED)
    elif target:
        harms.overwrites_ignored(call, name, target)
    if replaced:
        branches.move(call, name, replaced, target or "HEAD")
    if target:
        harms.switches(call, target)


def is_revision(call: Call, word: str) -> bool:
    """A word that could be either is a branch to git, so git is asked when it may be a path."""
    if not (path := call.path(word)):
        return True
    is_pattern = bool(set(word) & set("*?[")) or word.startswith(":")
    if not (is_pattern or call.view.disk.exists(path) or path in call.view.claimed or path.suffix):
        return True
    return word != "." and not is_pattern and bool(ask(call, "rev-parse", "-q", "--verify", f"{word}^{{commit}}"))


def restore(call: Call) -> None:
    options = call.options(f"-s --source {FROM_FILE}", flags=f"--staged --worktree --patch {RECURSION}")
    staged = options.has("-S --staged")
    if staged and not options.has("-W --worktree"):
        call.earlier.index_changed = True
    elif (paths := harms.pathspecs(call, options, options.operands)) or options.has("-p --patch"):
        overwrite(call, "git restore", options, options.last("-s --source") or ("HEAD" if staged else None), paths)


def overwrite(call: Call, name: str, options: Options, source: str | None, paths: list[str]) -> None:
    DISCARDS.note(call, name, Work.TRACKED if source else Work.UNSTAGED, paths)
    harms.discard_in_submodules(call, name, options, paths)
    if source and source not in ("HEAD", "@") and not source.startswith("-"):
        call.writes(word for word in paths if (path := call.path(word)) and not call.view.disk.is_folder(path))
        DISCARDS.note(call, name, Work(0), paths, dry_run=["diff", "--name-only", "--no-renames", "--relative", source])


def read_tree(call: Call) -> None:
    call.may_write_more()
    options = call.options("--prefix --index-output", flags=f"--reset --dry-run {RECURSION}")
    if options.has("-u") and options.has("--reset") and not options.has("-n --dry-run"):
        discard_all(call, "git read-tree --reset -u", options, [*options.operands, "HEAD"][0])
    call.earlier.index_changed = True


def checkout_index(call: Call) -> None:
    call.may_write_more()
    options = call.options("--prefix --stage", flags="--force --all --stdin --temp")
    if options.has("-f --force") and not options.has("--prefix --temp"):
        paths = call.stdin().splitlines() if options.has("--stdin") else options.operands
        if paths or options.has("-a --all"):
            DISCARDS.note(call, "git checkout-index --force", Work.UNSTAGED, paths or ["."])


def clean(call: Call) -> None:
    """Git's own dry run says what would go, so that excludes and nested repositories mean what they do to git."""
    call.may_write_more()
    options = call.options("-e --exclude", flags="--force --dry-run --interactive --quiet")
    forces = len(options.all("-f --force"))
    if options.has("-n --dry-run"):
        return
    if forces or options.has("-i --interactive") or setting(call, "clean.requireForce").lower() in FALSE[1:]:
        flags = [flag for flag in ("-d", "-x", "-X") if options.has(flag)] + ["-f"] * min(forces, 2)
        excludes = [f"--exclude={pattern}" for pattern in options.all("-e --exclude") if UNKNOWN not in pattern]
        CLEANS.note(call, "git clean", Work(0), options.operands or ["."], dry_run=["clean", "-n", *flags, *excludes])


def remove(call: Call) -> None:
    call.may_write_more()
    options = call.options(FROM_FILE, flags="--cached --dry-run --force")
    if not options.has("-n --dry-run --cached") and (paths := harms.pathspecs(call, options, options.operands)):
        for word in paths:
            if not set(word) & set("*?[:"):
                call.takes_away("delete", word, recursive=options.has("-r"))
        if any(set(word) & set("*?[:") for word in paths):
            CLEANS.note(call, "git rm", Work(0), paths, dry_run=["ls-files"])


def apply(call: Call) -> None:
    call.may_write_more()
    only_tells = "--check --stat --numstat --summary"
    options = call.options("-p -C --directory --include --exclude --whitespace", flags=f"{only_tells} --cached --apply")
    where = repository(call)
    if not where or options.has("--cached") or (options.has(only_tells) and not options.has("--apply")):
        return
    names = [
        f"{options.last('--directory') or '.'}/{name}"
        for name in patches.patched(call, options.operands, options.last("-p") or "1")
        if any(fits(name, pattern) for pattern in options.all("--include") or ["*"])
        and not any(fits(name, pattern) for pattern in options.all("--exclude"))
    ]
    # In a subfolder, git's own diffs start at the top and others start there. Either way it stays in that folder.
    from_top = (f"{where.top}/{name.removeprefix('./')}" for name in names)
    patches.write(call, [name for name in from_top if name.startswith(f"{where.folder}/")])
    if where.folder != where.top:
        patches.write(call, [name for name in names if (path := call.path(name)) and call.view.disk.exists(path)])
