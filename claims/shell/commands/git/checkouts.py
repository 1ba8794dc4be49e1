"""Rules for the git commands that make, move or remove a whole checkout, or a part of one."""

import shlex
from pathlib import Path

from claims.shell.call import Call
from claims.shell.commands.git import branches, harms
from claims.shell.commands.git.harms import DISCARDS
from claims.shell.commands.git.settings import ask, repository
from claims.shell.effects import Work
from claims.shell.view import fits


def begin(call: Call, word: str) -> None:
    """From here on, git in that folder no longer reaches the checkout around it."""
    folder = call.path(word)
    if folder and not call.view.disk.exists(folder / ".git"):
        call.earlier.new_repositories.append(folder)


def init(call: Call) -> None:
    begin(call, [*call.options("-b --initial-branch --template").operands, "."][0])


def clone(call: Call) -> None:
    call.may_write_more()
    for word in call.options("-b --branch -o --origin --depth -c --config --reference").operands[1:2]:
        begin(call, word)


def worktree(call: Call) -> None:
    options = call.options("-b -B --reason --expire")
    match options.operands:
        case ["add", folder, *start]:
            call.may_write_more()
            if replaced := options.last("-B"):
                branches.move(call, "git worktree add -B", replaced, [*start, "HEAD"][0])
            begin(call, folder)
        case ["remove" | "move" as action, word, *_]:
            call.may_write_more()
            if linked := linked_worktree(call, word):
                call.takes_away("delete" if action == "remove" else "move", str(linked))


def linked_worktree(call: Call, word: str) -> Path | None:
    """Git also takes the last names of its path."""
    path = call.path(word)
    if path and call.view.disk.exists(path / ".git"):
        return None if call.view.disk.is_folder(path / ".git") else path
    listed = ask(call, "worktree", "list", "--porcelain").splitlines()
    linked = [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")][1:]
    return next((Path(each) for each in linked if each.endswith(f"/{word.rstrip('/')}")), None)


def submodule(call: Call) -> None:
    call.may_write_more()
    words = [word for word in call.words if word not in ("-q", "--quiet")]
    if words[:1] == ["foreach"]:
        line = [word for at, word in enumerate(words[1:]) if at or word != "--recursive"]
        for inner in harms.in_submodules(call, recursive="--recursive" in words):
            inner.script(" ".join([*line[:1], shlex.join(line[1:])]))
        return
    options = call.options("--jobs -j --depth --reference", flags="--force --recursive --all")
    action, *paths = options.operands or ["status"]
    if action == "deinit":
        for inner in harms.in_submodules(call, paths):
            inner.takes_away("delete", ".")
    elif action == "update" and options.has("-f --force"):
        for inner in harms.in_submodules(call, paths, recursive=options.has("--recursive")):
            DISCARDS.note(inner, "git submodule update --force", Work.TRACKED)


def sparse_checkout(call: Call) -> None:
    """It takes away the folders that it is not given, with the ignored files in them."""
    call.may_write_more()
    options, where = call.options(), repository(call)
    action, *kept = options.operands or ["list"]
    if where and action in ("set", "init") and not options.has("--stdin"):
        for claimed in call.view.claimed.within(where.top):
            name = claimed.relative_to(where.top).as_posix()
            stays = any(fits(f"{name}/", f"{each.strip('/')}/*") for each in kept)
            if not stays and ("/" in name or call.view.disk.is_folder(claimed)):
                call.takes_away("delete", str(claimed))
